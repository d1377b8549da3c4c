include: ../_base_yaml
task: zebralogic_logiclm
recipe:
  benchmark: zebralogic
  method: logic_lm
metadata:
  version: 3
