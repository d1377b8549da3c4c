include: ../_base_yaml
task: folio_generated_direct
recipe:
  benchmark: questions_generated
  dataset: folio
  direct: true
  method: single_turn
metadata:
  version: 2
