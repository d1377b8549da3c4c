include: ../_base_yaml
task: mathgap_mixed
recipe:
  benchmark: mathgap
  family: mixed
  method: single_turn
metadata:
  version: 2
