include: ../_base_yaml
task: mathgap_moved_logiclm
recipe:
  benchmark: mathgap
  family: moved
  method: logic_lm
metadata:
  version: 2
