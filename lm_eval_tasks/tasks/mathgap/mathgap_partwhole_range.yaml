include: ../_base_yaml
task: mathgap_partwhole_range
recipe:
  benchmark: mathgap
  family: partwhole
  regime: range
  method: single_turn
metadata:
  version: 3
