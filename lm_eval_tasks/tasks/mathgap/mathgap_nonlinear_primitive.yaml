include: ../_base_yaml
task: mathgap_nonlinear_primitive
recipe:
  benchmark: mathgap
  family: nonlinear
  regime: primitive
  method: single_turn
metadata:
  version: 3
