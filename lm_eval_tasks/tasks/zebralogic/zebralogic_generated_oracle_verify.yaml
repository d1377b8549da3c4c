include: ../_base_yaml
task: zebralogic_generated_oracle_verify
recipe:
  benchmark: zebralogic_generated
  method: oracle_verify
metadata:
  version: 3
