include: ../_base_yaml
task: mathgap_nonlinear_oracle_verify
recipe:
  benchmark: mathgap
  family: nonlinear
  method: oracle_verify
metadata:
  version: 2
