include: ../_base_yaml
task: ar_lsat_generated_oracle_verify
recipe:
  benchmark: questions_generated
  dataset: ar_lsat
  method: oracle_verify
metadata:
  version: 2
