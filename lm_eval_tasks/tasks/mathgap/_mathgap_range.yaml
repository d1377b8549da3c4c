group: mathgap_range
task:
- mathgap_comparison_range
- mathgap_transfer_range
- mathgap_partwhole_range
- mathgap_nonlinear_range
- mathgap_moved_range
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
