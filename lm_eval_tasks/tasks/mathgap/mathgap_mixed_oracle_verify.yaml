include: ../_base_yaml
task: mathgap_mixed_oracle_verify
recipe:
  benchmark: mathgap
  family: mixed
  method: oracle_verify
metadata:
  version: 2
