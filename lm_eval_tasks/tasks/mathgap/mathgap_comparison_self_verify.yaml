include: ../_base_yaml
task: mathgap_comparison_self_verify
recipe:
  benchmark: mathgap
  family: comparison
  method: self_verify
metadata:
  version: 2
