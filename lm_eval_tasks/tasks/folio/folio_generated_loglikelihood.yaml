include: ../_base_yaml
task: folio_generated_loglikelihood
output_type: multiple_choice
recipe:
  benchmark: questions_generated
  dataset: folio
  direct: true
  method: loglikelihood
metadata:
  version: 2
