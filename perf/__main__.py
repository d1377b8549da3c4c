"""Print every performance figure: python -m perf [NAME ...]"""

import subprocess
import sys
from pathlib import Path

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))

if __name__ == "__main__":
    failed = False
    for name in sys.argv[1:] or NAMES:
        print(f"\n== {name}", flush=True)
        failed |= subprocess.run([sys.executable, "-m", f"perf.{name}"]).returncode != 0
    sys.exit(failed)
