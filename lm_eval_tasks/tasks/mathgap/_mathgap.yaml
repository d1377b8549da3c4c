group: mathgap
task:
- mathgap_comparison
- mathgap_transfer
- mathgap_partwhole
- mathgap_nonlinear
- mathgap_moved
aggregate_metric_list:
- metric: acc
  weight_by_size: true
- metric: acc_lenient
  weight_by_size: true
- metric: no_answer
  weight_by_size: true
- metric: arithmetic_error
  weight_by_size: true
- metric: logic_error
  weight_by_size: true
- metric: other_error
  weight_by_size: true
metadata:
  version: 2
