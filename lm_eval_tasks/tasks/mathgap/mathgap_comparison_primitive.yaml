include: ../_base_yaml
task: mathgap_comparison_primitive
recipe:
  benchmark: mathgap
  family: comparison
  regime: primitive
  method: single_turn
metadata:
  version: 3
