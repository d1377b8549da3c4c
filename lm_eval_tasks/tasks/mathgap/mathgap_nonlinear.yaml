include: ../_base_yaml
task: mathgap_nonlinear
tag: logic_suite
recipe:
  benchmark: mathgap
  family: nonlinear
  method: single_turn
metadata:
  version: 3
