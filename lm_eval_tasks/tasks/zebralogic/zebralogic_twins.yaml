include: ../_base_yaml
task: zebralogic_twins
recipe:
  benchmark: zebralogic_twins
  method: twins
metadata:
  version: 1
