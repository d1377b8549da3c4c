group: mathgap_primitive
task:
- mathgap_comparison_primitive
- mathgap_transfer_primitive
- mathgap_partwhole_primitive
- mathgap_nonlinear_primitive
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
