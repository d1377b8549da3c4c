include: ../_base_yaml
task: logic_fallacies
recipe:
  benchmark: fallacies
  method: single_turn
metadata:
  version: 1
