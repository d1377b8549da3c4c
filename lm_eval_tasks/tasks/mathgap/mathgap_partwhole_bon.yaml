include: ../_base_yaml
task: mathgap_partwhole_bon
tag: logic_suite_bon
recipe:
  benchmark: mathgap
  family: partwhole
  method: best_of_n
metadata:
  version: 2
