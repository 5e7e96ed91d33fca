"""The command line. It parses, calls and shows; heavy imports wait for the command that needs them."""

import gc
import importlib
import io
import sys

from portfolio_optimiser._cli import commands
from portfolio_optimiser._cli.app import app
from portfolio_optimiser._cli.output import BAD_INPUT, warn

for _module in commands.MODULES:
    importlib.import_module(f"{commands.__name__}.{_module}")


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(50_000)  # the default spends a tenth of a run on objects that imports make and keep
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a console that lacks a letter must not lose the result
    try:
        app(arguments, prog_name="portfolio-optimiser")
    except Exception as error:
        from portfolio_optimiser._domain.errors import InputError

        if isinstance(error, InputError):
            warn(str(error))
        elif isinstance(error, OSError) and error.filename:
            warn(f"{error.filename}: {error.strerror}.\nCheck the path, its permissions and the free space.")
        else:
            raise
        sys.exit(BAD_INPUT)
