include: ../_base_yaml
task: mathgap_transfer_oracle_verify
recipe:
  benchmark: mathgap
  family: transfer
  method: oracle_verify
metadata:
  version: 2
