include: ../_base_yaml
task: zebralogic_generated_logiclm_pp
recipe:
  benchmark: zebralogic_generated
  method: logic_lm_pp
metadata:
  version: 3
