include: ../_base_yaml
task: zebralogic_logiclm_pp
recipe:
  benchmark: zebralogic
  method: logic_lm_pp
metadata:
  version: 3
