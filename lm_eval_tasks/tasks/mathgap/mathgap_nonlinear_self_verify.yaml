include: ../_base_yaml
task: mathgap_nonlinear_self_verify
recipe:
  benchmark: mathgap
  family: nonlinear
  method: self_verify
metadata:
  version: 2
