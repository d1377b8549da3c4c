include: ../_base_yaml
task: folio_generated_oracle_verify
recipe:
  benchmark: questions_generated
  dataset: folio
  method: oracle_verify
metadata:
  version: 2
