include: ../_base_yaml
task: ar_lsat_bon
tag: logic_suite_bon
recipe:
  benchmark: questions
  dataset: ar_lsat
  method: best_of_n
metadata:
  version: 2
