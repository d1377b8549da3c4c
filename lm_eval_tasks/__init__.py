"""Logic benchmarks for lm-evaluation-harness.

Imported at every interpreter start, on the way to the discovery hook: import nothing here.
"""

__version__ = "0.2.0"
