include: ../_base_yaml
task: mathgap_partwhole_self_verify
recipe:
  benchmark: mathgap
  family: partwhole
  method: self_verify
metadata:
  version: 2
