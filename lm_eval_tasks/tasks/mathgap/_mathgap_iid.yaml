include: _group_yaml
group: mathgap_iid
task:
- mathgap_comparison_iid
- mathgap_transfer_iid
- mathgap_partwhole_iid
- mathgap_nonlinear_iid
- mathgap_moved_iid
metadata:
  version: 3
