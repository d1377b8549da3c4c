include: ../_base_yaml
task: mathgap_partwhole
tag: logic_suite
recipe:
  benchmark: mathgap
  family: partwhole
  method: single_turn
metadata:
  version: 3
