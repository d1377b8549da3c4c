include: ../_base_yaml
task: mathgap_nonlinear_logiclm
recipe:
  benchmark: mathgap
  family: nonlinear
  method: logic_lm
metadata:
  version: 2
