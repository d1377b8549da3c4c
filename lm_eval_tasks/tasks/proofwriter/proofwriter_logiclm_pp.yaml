include: ../_base_yaml
task: proofwriter_logiclm_pp
recipe:
  benchmark: questions
  dataset: proofwriter
  method: logic_lm_pp
metadata:
  version: 3
