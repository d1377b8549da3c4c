include: ../_base_yaml
task: logic_fallacies_oracle_verify
recipe:
  benchmark: fallacies
  method: oracle_verify
metadata:
  version: 1
