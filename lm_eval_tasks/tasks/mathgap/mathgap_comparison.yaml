include: ../_base_yaml
task: mathgap_comparison
tag: logic_suite
recipe:
  benchmark: mathgap
  family: comparison
  method: single_turn
metadata:
  version: 3
