include: ../_base_yaml
task: mathgap_moved_iid
recipe:
  benchmark: mathgap
  family: moved
  regime: iid
  method: single_turn
metadata:
  version: 3
