include: ../_base_yaml
task: logic_fallacies_bon
recipe:
  benchmark: fallacies
  method: best_of_n
metadata:
  version: 1
