"""Everything that depends on the internals of lm-evaluation-harness."""
