include: ../_base_yaml
task: mathgap_comparison_iid
recipe:
  benchmark: mathgap
  family: comparison
  regime: iid
  method: single_turn
metadata:
  version: 3
