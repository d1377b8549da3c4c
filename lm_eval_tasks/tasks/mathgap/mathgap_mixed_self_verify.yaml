include: ../_base_yaml
task: mathgap_mixed_self_verify
recipe:
  benchmark: mathgap
  family: mixed
  method: self_verify
metadata:
  version: 2
