include: ../_base_yaml
task: proofwriter_direct
recipe:
  benchmark: questions
  dataset: proofwriter
  direct: true
  method: single_turn
metadata:
  version: 3
