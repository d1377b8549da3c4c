include: ../_base_yaml
task: folio_self_verify
recipe:
  benchmark: questions
  dataset: folio
  method: self_verify
metadata:
  version: 2
