include: ../_base_yaml
task: ar_lsat_direct
recipe:
  benchmark: questions
  dataset: ar_lsat
  direct: true
  method: single_turn
metadata:
  version: 3
