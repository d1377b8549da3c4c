include: ../_base_yaml
task: proofwriter_bon
tag: logic_suite_bon
recipe:
  benchmark: questions
  dataset: proofwriter
  method: best_of_n
metadata:
  version: 2
