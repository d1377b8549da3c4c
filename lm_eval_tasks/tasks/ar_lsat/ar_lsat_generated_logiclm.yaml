include: ../_base_yaml
task: ar_lsat_generated_logiclm
recipe:
  benchmark: questions_generated
  dataset: ar_lsat
  method: logic_lm
metadata:
  version: 2
