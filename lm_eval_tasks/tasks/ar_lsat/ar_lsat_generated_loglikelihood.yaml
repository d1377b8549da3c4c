include: ../_base_yaml
task: ar_lsat_generated_loglikelihood
output_type: multiple_choice
recipe:
  benchmark: questions_generated
  dataset: ar_lsat
  direct: true
  method: loglikelihood
metadata:
  version: 2
