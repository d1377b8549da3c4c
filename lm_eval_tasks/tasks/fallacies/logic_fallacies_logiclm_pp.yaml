include: ../_base_yaml
task: logic_fallacies_logiclm_pp
recipe:
  benchmark: fallacies
  method: logic_lm_pp
metadata:
  version: 1
