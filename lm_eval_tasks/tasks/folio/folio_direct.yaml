include: ../_base_yaml
task: folio_direct
recipe:
  benchmark: questions
  dataset: folio
  direct: true
  method: single_turn
metadata:
  version: 3
