include: _group_yaml
group: mathgap
task:
- mathgap_comparison
- mathgap_transfer
- mathgap_partwhole
- mathgap_nonlinear
- mathgap_moved
metadata:
  version: 3
