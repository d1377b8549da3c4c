include: ../_base_yaml
task: ar_lsat_generated_logiclm_pp
recipe:
  benchmark: questions_generated
  dataset: ar_lsat
  method: logic_lm_pp
metadata:
  version: 2
