include: ../_base_yaml
task: ar_lsat_self_verify
recipe:
  benchmark: questions
  dataset: ar_lsat
  method: self_verify
metadata:
  version: 2
