include: ../_base_yaml
task: mathgap_transfer_bon
tag: logic_suite_bon
recipe:
  benchmark: mathgap
  family: transfer
  method: best_of_n
metadata:
  version: 2
