include: ../_base_yaml
task: zebralogic_checker_feedback
recipe:
  benchmark: zebralogic
  method: checker_feedback
metadata:
  version: 2
