include: ../_base_yaml
task: mathgap_nonlinear_logiclm_pp
recipe:
  benchmark: mathgap
  family: nonlinear
  method: logic_lm_pp
metadata:
  version: 2
