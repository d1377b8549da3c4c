include: ../_base_yaml
task: proofwriter_logiclm
recipe:
  benchmark: questions
  dataset: proofwriter
  method: logic_lm
metadata:
  version: 3
