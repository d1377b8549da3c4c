include: ../_base_yaml
task: mathgap_transfer_iid
recipe:
  benchmark: mathgap
  family: transfer
  regime: iid
  method: single_turn
metadata:
  version: 3
