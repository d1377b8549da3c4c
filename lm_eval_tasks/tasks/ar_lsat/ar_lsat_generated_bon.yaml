include: ../_base_yaml
task: ar_lsat_generated_bon
recipe:
  benchmark: questions_generated
  dataset: ar_lsat
  method: best_of_n
metadata:
  version: 2
