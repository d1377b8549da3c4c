include: ../_base_yaml
task: mathgap_moved_logiclm_pp
recipe:
  benchmark: mathgap
  family: moved
  method: logic_lm_pp
metadata:
  version: 2
