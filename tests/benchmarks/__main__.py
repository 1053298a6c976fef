"""Every benchmark in turn, each in a process of its own; or one of them, with its options.

./run bench [NAME [OPTIONS]]
"""

import os
import subprocess
import sys
from pathlib import Path

if not os.environ.get("NEWSDESK_DATA"):
    sys.exit("NEWSDESK_DATA must name the folder of real broadcasts")
known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
if sys.argv[1:] and sys.argv[1] not in known:
    sys.exit(f"the benchmarks are: {', '.join(known)}")
status = 0
for name in sys.argv[1:2] or known:
    print(f"\n## {name}\n", flush=True)
    status |= subprocess.call([sys.executable, "-m", f"tests.benchmarks.bench_{name}", *sys.argv[2:]])
sys.exit(status)
