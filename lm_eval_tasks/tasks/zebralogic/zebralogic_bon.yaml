include: ../_base_yaml
task: zebralogic_bon
tag: logic_suite_bon
recipe:
  benchmark: zebralogic
  method: best_of_n
metadata:
  version: 2
