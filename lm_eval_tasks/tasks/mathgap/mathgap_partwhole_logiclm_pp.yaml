include: ../_base_yaml
task: mathgap_partwhole_logiclm_pp
recipe:
  benchmark: mathgap
  family: partwhole
  method: logic_lm_pp
metadata:
  version: 2
