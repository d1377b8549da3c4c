include: ../_base_yaml
task: zebralogic
tag: logic_suite
recipe:
  benchmark: zebralogic
  method: single_turn
metadata:
  version: 2
