include: ../_base_yaml
task: folio_generated_self_verify
recipe:
  benchmark: questions_generated
  dataset: folio
  method: self_verify
metadata:
  version: 2
