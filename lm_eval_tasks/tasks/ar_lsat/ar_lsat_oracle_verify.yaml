include: ../_base_yaml
task: ar_lsat_oracle_verify
recipe:
  benchmark: questions
  dataset: ar_lsat
  method: oracle_verify
metadata:
  version: 2
