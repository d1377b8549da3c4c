include: ../_base_yaml
task: mathgap_transfer_logiclm_pp
recipe:
  benchmark: mathgap
  family: transfer
  method: logic_lm_pp
metadata:
  version: 2
