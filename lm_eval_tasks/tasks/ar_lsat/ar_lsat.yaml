include: ../_base_yaml
task: ar_lsat
tag: logic_suite
recipe:
  benchmark: questions
  dataset: ar_lsat
  method: single_turn
metadata:
  version: 3
