include: ../_base_yaml
task: mathgap_nonlinear_range
recipe:
  benchmark: mathgap
  family: nonlinear
  regime: range
  method: single_turn
metadata:
  version: 3
