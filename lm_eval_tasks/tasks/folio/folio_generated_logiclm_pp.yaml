include: ../_base_yaml
task: folio_generated_logiclm_pp
recipe:
  benchmark: questions_generated
  dataset: folio
  method: logic_lm_pp
metadata:
  version: 2
