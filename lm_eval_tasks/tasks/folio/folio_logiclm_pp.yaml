include: ../_base_yaml
task: folio_logiclm_pp
recipe:
  benchmark: questions
  dataset: folio
  method: logic_lm_pp
metadata:
  version: 3
