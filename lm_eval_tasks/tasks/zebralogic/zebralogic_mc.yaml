include: ../_base_yaml
task: zebralogic_mc
recipe:
  benchmark: zebralogic_mc
  method: single_turn
metadata:
  version: 3
