include: ../_base_yaml
task: folio_logiclm
recipe:
  benchmark: questions
  dataset: folio
  method: logic_lm
metadata:
  version: 3
