include: ../_base_yaml
task: proofwriter_self_verify
recipe:
  benchmark: questions
  dataset: proofwriter
  method: self_verify
metadata:
  version: 2
