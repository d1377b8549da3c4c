include: ../_base_yaml
task: folio_generated_logiclm
recipe:
  benchmark: questions_generated
  dataset: folio
  method: logic_lm
metadata:
  version: 2
