include: ../_base_yaml
task: mathgap_transfer_logiclm
recipe:
  benchmark: mathgap
  family: transfer
  method: logic_lm
metadata:
  version: 2
