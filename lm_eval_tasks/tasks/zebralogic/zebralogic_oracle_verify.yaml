include: ../_base_yaml
task: zebralogic_oracle_verify
recipe:
  benchmark: zebralogic
  method: oracle_verify
metadata:
  version: 2
