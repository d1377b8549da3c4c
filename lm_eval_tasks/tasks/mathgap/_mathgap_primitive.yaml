include: _group_yaml
group: mathgap_primitive
task:
- mathgap_comparison_primitive
- mathgap_transfer_primitive
- mathgap_partwhole_primitive
- mathgap_nonlinear_primitive
metadata:
  version: 3
