include: ../_base_yaml
task: folio_bon
tag: logic_suite_bon
recipe:
  benchmark: questions
  dataset: folio
  method: best_of_n
metadata:
  version: 2
