include: ../_base_yaml
task: mathgap_moved_oracle_verify
recipe:
  benchmark: mathgap
  family: moved
  method: oracle_verify
metadata:
  version: 2
