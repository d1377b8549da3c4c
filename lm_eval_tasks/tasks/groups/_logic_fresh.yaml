group: logic_fresh
task:
- task: zebralogic_generated
  logic:
    sizes:
    - 2x2
    - 2x3
    - 3x3
    - 4x4
    - 5x5
    - 6x6
    - 8x8
    - 10x10
    count: 25
- mathgap_mixed
- folio_generated
- proofwriter_generated
- ar_lsat_generated
aggregate_metric_list:
- metric: acc
  weight_by_size: false
metadata:
  version: 2
