include: ../_base_yaml
task: zebralogic_generated_self_verify
recipe:
  benchmark: zebralogic_generated
  method: self_verify
metadata:
  version: 3
