include: ../_base_yaml
task: ar_lsat_generated_direct
recipe:
  benchmark: questions_generated
  dataset: ar_lsat
  direct: true
  method: single_turn
metadata:
  version: 2
