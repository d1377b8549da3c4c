include: ../_base_yaml
task: logic_fallacies_self_verify
recipe:
  benchmark: fallacies
  method: self_verify
metadata:
  version: 1
