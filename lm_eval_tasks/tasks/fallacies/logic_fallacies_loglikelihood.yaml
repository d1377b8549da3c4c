include: ../_base_yaml
task: logic_fallacies_loglikelihood
output_type: multiple_choice
recipe:
  benchmark: fallacies
  direct: true
  method: loglikelihood
metadata:
  version: 1
