include: ../_base_yaml
task: proofwriter_generated_logiclm_pp
recipe:
  benchmark: questions_generated
  dataset: proofwriter
  method: logic_lm_pp
metadata:
  version: 2
