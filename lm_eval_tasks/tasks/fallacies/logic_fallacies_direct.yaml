include: ../_base_yaml
task: logic_fallacies_direct
recipe:
  benchmark: fallacies
  direct: true
  method: single_turn
metadata:
  version: 1
