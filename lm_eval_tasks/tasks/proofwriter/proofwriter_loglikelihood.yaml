include: ../_base_yaml
task: proofwriter_loglikelihood
output_type: multiple_choice
recipe:
  benchmark: questions
  dataset: proofwriter
  direct: true
  method: loglikelihood
metadata:
  version: 1
