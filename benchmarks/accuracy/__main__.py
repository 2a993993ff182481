"""python -m benchmarks.accuracy [PART ...]"""

import argparse
import os
import time

from joblib import Parallel

from benchmarks.accuracy import boxes, depth, page, real

PARTS = {"boxes": boxes.measure, "real": real.measure, "depth": depth.measure}
REPORTING_SEED = 10_000  # training and tuning use only seeds below it


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy", description="Rewrites docs/accuracy.md.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--trial", type=float, metavar="SHARE", help="only print, from this share of tuning scenes")
    parser.add_argument("--jobs", type=int, default=-1, help="processes (default: one a core)")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part is called {', '.join(unknown)}")
    if "PEERS_PYTHON" not in os.environ and arguments.parts != ["depth"]:
        parser.error("set PEERS_PYTHON to a Python that has requirements/peers.txt installed")
    for part in arguments.parts or PARTS:
        start = time.monotonic()
        tables = PARTS[part](0 if arguments.trial else REPORTING_SEED, arguments.trial or 1.0, Parallel(arguments.jobs))
        for name, table in tables.items():
            print(table, flush=True)
            if not arguments.trial:
                page.rewrite(name, table)
        print(f"{part}: {time.monotonic() - start:.0f} s\n", flush=True)


if __name__ == "__main__":
    main()
