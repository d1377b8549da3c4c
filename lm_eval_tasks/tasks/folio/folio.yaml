include: ../_base_yaml
task: folio
tag: logic_suite
recipe:
  benchmark: questions
  dataset: folio
  method: single_turn
metadata:
  version: 3
