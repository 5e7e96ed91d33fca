"""`backup` and `restore`: copy all that is stored to one file, and put it back."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from portfolio_optimiser._cli.app import app
from portfolio_optimiser._cli.options import AsJson
from portfolio_optimiser._cli.output import show, show_json, warn

if TYPE_CHECKING:
    from portfolio_optimiser._store.backups import Contents


@app.command()
def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="The zip file to write.")], as_json: AsJson = False
) -> None:
    """Copy all projects, verdicts and kept files to one file. The server can go on running."""
    from portfolio_optimiser._domain.home import Home
    from portfolio_optimiser._store.backups import back_up

    contents = back_up(Home.from_environment(), file)
    _warn_of_lost(contents)
    if as_json:
        show_json(contents)
    else:
        show(f"Wrote {file}. {_listed(contents)}")


@app.command()
def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="A file that backup wrote.")],
    replace: Annotated[
        bool, Option("--replace", help="Replace what is stored now. A copy of that is kept in the folder of backups.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Put a backup back, on this machine or a new one. Stop the server first."""
    from portfolio_optimiser._domain.home import Home
    from portfolio_optimiser._store import backups

    restored = backups.restore(Home.from_environment(), file, replace=replace)
    _warn_of_lost(restored)
    if as_json:
        show_json(restored)
        return
    show(f"Restored the backup of {restored.made_at:%Y-%m-%d %H:%M} UTC. {_listed(restored)}")
    if restored.replaced:
        show(f"What was here before is kept as {restored.replaced}.")


def _warn_of_lost(held: "Contents") -> None:
    for name in held.lost:
        warn(
            f"The backup lacks the files of “{name}” in the library, since they were gone. Send them to the app again."
        )


def _listed(held: "Contents") -> str:
    return f"Projects: {held.projects:,}. Runs: {held.runs:,}. Verdicts: {held.verdicts:,}. Kept files: {held.files:,}."
