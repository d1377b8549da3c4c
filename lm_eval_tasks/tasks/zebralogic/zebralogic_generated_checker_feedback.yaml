include: ../_base_yaml
task: zebralogic_generated_checker_feedback
recipe:
  benchmark: zebralogic_generated
  method: checker_feedback
metadata:
  version: 3
