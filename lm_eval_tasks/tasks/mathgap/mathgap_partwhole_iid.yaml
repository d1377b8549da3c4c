include: ../_base_yaml
task: mathgap_partwhole_iid
recipe:
  benchmark: mathgap
  family: partwhole
  regime: iid
  method: single_turn
metadata:
  version: 3
