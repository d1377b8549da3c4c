include: ../_base_yaml
task: ar_lsat_logiclm_pp
recipe:
  benchmark: questions
  dataset: ar_lsat
  method: logic_lm_pp
metadata:
  version: 3
