include: ../_base_yaml
task: zebralogic_generated_logiclm
recipe:
  benchmark: zebralogic_generated
  method: logic_lm
metadata:
  version: 3
