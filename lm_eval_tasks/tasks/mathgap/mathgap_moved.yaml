include: ../_base_yaml
task: mathgap_moved
tag: logic_suite
recipe:
  benchmark: mathgap
  family: moved
  method: single_turn
metadata:
  version: 3
