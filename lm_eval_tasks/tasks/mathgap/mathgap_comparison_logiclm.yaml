include: ../_base_yaml
task: mathgap_comparison_logiclm
recipe:
  benchmark: mathgap
  family: comparison
  method: logic_lm
metadata:
  version: 2
