include: ../_base_yaml
task: mathgap_partwhole_logiclm
recipe:
  benchmark: mathgap
  family: partwhole
  method: logic_lm
metadata:
  version: 2
