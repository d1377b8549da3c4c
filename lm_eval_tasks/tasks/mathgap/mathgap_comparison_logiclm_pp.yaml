include: ../_base_yaml
task: mathgap_comparison_logiclm_pp
recipe:
  benchmark: mathgap
  family: comparison
  method: logic_lm_pp
metadata:
  version: 2
