include: ../_base_yaml
task: proofwriter_generated_direct
recipe:
  benchmark: questions_generated
  dataset: proofwriter
  direct: true
  method: single_turn
metadata:
  version: 2
