include: ../_base_yaml
task: mathgap_transfer_self_verify
recipe:
  benchmark: mathgap
  family: transfer
  method: self_verify
metadata:
  version: 2
