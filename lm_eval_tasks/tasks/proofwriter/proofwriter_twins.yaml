include: ../_base_yaml
task: proofwriter_twins
recipe:
  benchmark: proofwriter_twins
  method: twins
metadata:
  version: 2
