include: ../_base_yaml
task: mathgap_comparison_range
recipe:
  benchmark: mathgap
  family: comparison
  regime: range
  method: single_turn
metadata:
  version: 3
