"""The peers' scores on the corpus: python -m benchmarks.peers PYTHON_OF_THE_PEERS [SUITE...]"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from benchmarks import corpus

COMMAND = Path(__file__).with_name("peers_command.py")
PEERS = {
    "details": "autoscraper-exact",
    "shops": "autoscraper-exact",
    "lists": "autoscraper-similar",
    "articles": "trafilatura",
    "sites": "autoscraper-exact",
    "strangers": "trafilatura-extruct",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="of the virtual environment that has peers.txt installed")
    parser.add_argument("suites", nargs="*", help=f"of {', '.join(PEERS)}; default: all")
    options = parser.parse_args()
    for suite in options.suites or PEERS:
        print(PEERS[suite], flush=True)
        command = shlex.join([str(options.python.absolute()), str(COMMAND), PEERS[suite]])
        subprocess.run([sys.executable, corpus.SCORE, "--command", command, suite], check=True)


if __name__ == "__main__":
    main()
