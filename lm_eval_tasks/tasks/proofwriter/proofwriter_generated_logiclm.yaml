include: ../_base_yaml
task: proofwriter_generated_logiclm
recipe:
  benchmark: questions_generated
  dataset: proofwriter
  method: logic_lm
metadata:
  version: 2
