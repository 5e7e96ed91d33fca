"""`python -m benchmarks [NAME...]` runs every benchmark, or those named, each in a process of its own."""

import os
import pkgutil
import platform
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

FOLDER = Path(__file__).parent


def main(names: list[str]) -> int:
    modules = (module.name for module in pkgutil.iter_modules([str(FOLDER)]) if module.name != "__main__")
    known = [name for name in modules if "\ndef main(" in (FOLDER / f"{name}.py").read_text(encoding="utf-8")]
    if unknown := sorted(set(names) - set(known)):
        print(f"No benchmark is called {unknown[0]}. Choose from: {', '.join(known)}.", file=sys.stderr)
        return 2
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    failed = False
    for name in names or known:
        print(f"\n== {name}", flush=True)
        with TemporaryDirectory() as home:
            environment = os.environ | {"PORTFOLIO_HOME": home, "PORTFOLIO_DATABASE_URL": ""}
            done = subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], cwd=FOLDER.parent, env=environment)
        failed |= done.returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
