from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from portfolio_optimiser._cli.app import app
from portfolio_optimiser._cli.options import AsJson
from portfolio_optimiser._cli.output import progress, show, show_json, warn


@app.command()
def ingest(
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Documents, folders, zips or manifests.")],
    bundle_dir: Annotated[Path, Option(metavar="DIR", help="The bundle to make or bring up to date.")],
    as_json: AsJson = False,
) -> None:
    """Turn documents into a bundle, with one concept for each clause."""
    from portfolio_optimiser import _ingest

    with progress() as doing:
        done = _ingest.ingest(sources, bundle_dir, doing)
    for warning in done.warnings:
        warn(warning)
    if as_json:
        show_json(done)
    else:
        show(f"{bundle_dir}: documents {done.documents:,}, concepts {done.concepts:,}.")
        show(f"Written {done.written:,}, removed {done.removed:,}.")
