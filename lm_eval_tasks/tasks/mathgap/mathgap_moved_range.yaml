include: ../_base_yaml
task: mathgap_moved_range
recipe:
  benchmark: mathgap
  family: moved
  regime: range
  method: single_turn
metadata:
  version: 3
