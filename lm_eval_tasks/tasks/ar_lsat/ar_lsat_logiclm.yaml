include: ../_base_yaml
task: ar_lsat_logiclm
recipe:
  benchmark: questions
  dataset: ar_lsat
  method: logic_lm
metadata:
  version: 3
