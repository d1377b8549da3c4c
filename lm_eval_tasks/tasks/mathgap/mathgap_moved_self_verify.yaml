include: ../_base_yaml
task: mathgap_moved_self_verify
recipe:
  benchmark: mathgap
  family: moved
  method: self_verify
metadata:
  version: 2
