include: ../_base_yaml
task: mathgap_comparison_oracle_verify
recipe:
  benchmark: mathgap
  family: comparison
  method: oracle_verify
metadata:
  version: 2
