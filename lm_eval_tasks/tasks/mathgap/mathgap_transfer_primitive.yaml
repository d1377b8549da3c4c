include: ../_base_yaml
task: mathgap_transfer_primitive
recipe:
  benchmark: mathgap
  family: transfer
  regime: primitive
  method: single_turn
metadata:
  version: 3
