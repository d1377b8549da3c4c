include: ../_base_yaml
task: proofwriter_generated_loglikelihood
output_type: multiple_choice
recipe:
  benchmark: questions_generated
  dataset: proofwriter
  direct: true
  method: loglikelihood
metadata:
  version: 2
