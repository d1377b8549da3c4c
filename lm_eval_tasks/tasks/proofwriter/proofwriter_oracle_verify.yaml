include: ../_base_yaml
task: proofwriter_oracle_verify
recipe:
  benchmark: questions
  dataset: proofwriter
  method: oracle_verify
metadata:
  version: 2
