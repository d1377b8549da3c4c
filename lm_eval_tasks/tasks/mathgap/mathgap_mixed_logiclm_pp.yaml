include: ../_base_yaml
task: mathgap_mixed_logiclm_pp
recipe:
  benchmark: mathgap
  family: mixed
  method: logic_lm_pp
metadata:
  version: 2
