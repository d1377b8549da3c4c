include: ../_base_yaml
task: ar_lsat_generated
recipe:
  benchmark: questions_generated
  dataset: ar_lsat
  method: single_turn
metadata:
  version: 2
