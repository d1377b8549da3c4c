include: ../_base_yaml
task: proofwriter
tag: logic_suite
recipe:
  benchmark: questions
  dataset: proofwriter
  method: single_turn
metadata:
  version: 3
