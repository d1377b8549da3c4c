include: ../_base_yaml
task: mathgap_nonlinear_bon
tag: logic_suite_bon
recipe:
  benchmark: mathgap
  family: nonlinear
  method: best_of_n
metadata:
  version: 2
