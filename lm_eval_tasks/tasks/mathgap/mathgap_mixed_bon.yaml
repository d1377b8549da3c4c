include: ../_base_yaml
task: mathgap_mixed_bon
recipe:
  benchmark: mathgap
  family: mixed
  method: best_of_n
metadata:
  version: 2
