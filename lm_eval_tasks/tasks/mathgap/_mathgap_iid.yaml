group: mathgap_iid
task:
- mathgap_comparison_iid
- mathgap_transfer_iid
- mathgap_partwhole_iid
- mathgap_nonlinear_iid
- mathgap_moved_iid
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
