include: ../_base_yaml
task: logic_fallacies_logiclm
recipe:
  benchmark: fallacies
  method: logic_lm
metadata:
  version: 1
