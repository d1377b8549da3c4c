include: ../_base_yaml
task: zebralogic_generated
recipe:
  benchmark: zebralogic_generated
  method: single_turn
metadata:
  version: 3
