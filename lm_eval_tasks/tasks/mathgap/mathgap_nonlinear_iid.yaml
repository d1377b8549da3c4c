include: ../_base_yaml
task: mathgap_nonlinear_iid
recipe:
  benchmark: mathgap
  family: nonlinear
  regime: iid
  method: single_turn
metadata:
  version: 3
