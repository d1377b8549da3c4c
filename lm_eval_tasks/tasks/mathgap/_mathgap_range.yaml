include: _group_yaml
group: mathgap_range
task:
- mathgap_comparison_range
- mathgap_transfer_range
- mathgap_partwhole_range
- mathgap_nonlinear_range
- mathgap_moved_range
metadata:
  version: 3
