"""Run the benchmarks, or the named ones, and print the table: python -m benchmarks [NAME...]"""

import sys
from importlib import import_module

NAMES = ("bill", "startup", "screen", "engine", "cycle", "debate", "thread", "sandbox", "browsing", "scaling", "stalls")

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark {', '.join(unknown)}. There are: {', '.join(NAMES)}.")
print("| What | Ours | Against | That | Ratio | Goal |\n|---|--:|---|--:|--:|---|")
missed = 0
for name in sys.argv[1:] or NAMES:
    for row in import_module(f"benchmarks.{name}").measure():
        print(row, flush=True)
        missed += not row.met
sys.exit(1 if missed else 0)
