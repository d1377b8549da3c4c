include: ../_base_yaml
task: folio_loglikelihood
output_type: multiple_choice
recipe:
  benchmark: questions
  dataset: folio
  direct: true
  method: loglikelihood
metadata:
  version: 1
