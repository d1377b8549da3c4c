include: ../_base_yaml
task: mathgap_partwhole_oracle_verify
recipe:
  benchmark: mathgap
  family: partwhole
  method: oracle_verify
metadata:
  version: 2
