include: ../_base_yaml
task: proofwriter_generated_bon
recipe:
  benchmark: questions_generated
  dataset: proofwriter
  method: best_of_n
metadata:
  version: 2
