include: ../_base_yaml
task: mathgap_transfer_range
recipe:
  benchmark: mathgap
  family: transfer
  regime: range
  method: single_turn
metadata:
  version: 3
