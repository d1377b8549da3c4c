"""Stands in for `python` before `-m lm_eval`, to skip the index of the harness's own tasks."""

import runpy
import sys
from pathlib import Path

QUICKLY = Path(__file__).parents[1] / "support/lm_eval_quickly.py"

if __name__ == "__main__":
    assert sys.argv[1:3] == ["-m", "lm_eval"]
    del sys.argv[1:3]
    runpy.run_path(str(QUICKLY), run_name="__main__")
