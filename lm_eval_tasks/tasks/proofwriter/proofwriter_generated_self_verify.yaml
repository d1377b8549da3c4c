include: ../_base_yaml
task: proofwriter_generated_self_verify
recipe:
  benchmark: questions_generated
  dataset: proofwriter
  method: self_verify
metadata:
  version: 2
