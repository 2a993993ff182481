"""Every benchmark, one after another, each in a process of its own. `make benchmark` runs this."""

import os
import subprocess
import sys


def main() -> int:
    if "PEERS_PYTHON" not in os.environ:
        sys.exit("Set PEERS_PYTHON to a Python that has requirements/peers.txt installed, or run `make benchmark`.")
    failed = []
    speeds = "tracker", "command_line", "perception", "segmenter", "graph", "memory"
    for name in (*speeds, "accuracy", "violations", "footage"):
        print(f"\n## {name}\n", flush=True)
        python = os.environ["PEERS_PYTHON"] if name == "tracker" else sys.executable
        if subprocess.run([python, "-m", f"benchmarks.{name}"], check=False).returncode:
            failed.append(name)
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
