include: ../_base_yaml
task: proofwriter_generated
recipe:
  benchmark: questions_generated
  dataset: proofwriter
  method: single_turn
metadata:
  version: 2
