include: ../_base_yaml
task: mathgap_mixed_logiclm
recipe:
  benchmark: mathgap
  family: mixed
  method: logic_lm
metadata:
  version: 2
