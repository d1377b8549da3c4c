include: ../_base_yaml
task: folio_oracle_verify
recipe:
  benchmark: questions
  dataset: folio
  method: oracle_verify
metadata:
  version: 2
