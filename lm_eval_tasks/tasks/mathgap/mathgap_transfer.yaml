include: ../_base_yaml
task: mathgap_transfer
tag: logic_suite
recipe:
  benchmark: mathgap
  family: transfer
  method: single_turn
metadata:
  version: 3
