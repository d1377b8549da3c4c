include: ../_base_yaml
task: proofwriter_generated_oracle_verify
recipe:
  benchmark: questions_generated
  dataset: proofwriter
  method: oracle_verify
metadata:
  version: 2
