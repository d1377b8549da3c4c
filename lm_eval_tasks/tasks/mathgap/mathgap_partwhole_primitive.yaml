include: ../_base_yaml
task: mathgap_partwhole_primitive
recipe:
  benchmark: mathgap
  family: partwhole
  regime: primitive
  method: single_turn
metadata:
  version: 3
