include: ../_base_yaml
task: mathgap_moved_bon
tag: logic_suite_bon
recipe:
  benchmark: mathgap
  family: moved
  method: best_of_n
metadata:
  version: 2
