include: ../_base_yaml
task: zebralogic_generated_bon
recipe:
  benchmark: zebralogic_generated
  method: best_of_n
metadata:
  version: 3
