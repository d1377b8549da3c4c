include: ../_base_yaml
task: ar_lsat_generated_self_verify
recipe:
  benchmark: questions_generated
  dataset: ar_lsat
  method: self_verify
metadata:
  version: 2
