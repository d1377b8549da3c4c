include: ../_base_yaml
task: mathgap_comparison_bon
tag: logic_suite_bon
recipe:
  benchmark: mathgap
  family: comparison
  method: best_of_n
metadata:
  version: 2
