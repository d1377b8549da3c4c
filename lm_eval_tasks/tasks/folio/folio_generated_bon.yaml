include: ../_base_yaml
task: folio_generated_bon
recipe:
  benchmark: questions_generated
  dataset: folio
  method: best_of_n
metadata:
  version: 2
