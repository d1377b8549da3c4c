include: ../_base_yaml
task: folio_generated
recipe:
  benchmark: questions_generated
  dataset: folio
  method: single_turn
metadata:
  version: 2
