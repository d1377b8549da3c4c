include: ../_base_yaml
task: zebralogic_self_verify
recipe:
  benchmark: zebralogic
  method: self_verify
metadata:
  version: 2
