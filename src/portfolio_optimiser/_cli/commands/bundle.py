from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Typer

from portfolio_optimiser._cli.app import app
from portfolio_optimiser._cli.options import AsJson
from portfolio_optimiser._cli.output import ANSWER_IS_NO, show, show_json

MOST_NOTES_SHOWN = 20

bundle = Typer(help="Work with knowledge bundles.", no_args_is_help=True, rich_markup_mode=None)
app.add_typer(bundle, name="bundle")


@bundle.command()
def check(folder: Annotated[Path, Argument(metavar="DIR", help="The bundle.")], as_json: AsJson = False) -> None:
    """Check that a bundle conforms to Open Knowledge Format 0.2."""
    from portfolio_optimiser._knowledge import check_bundle

    found = check_bundle(folder)
    if as_json:
        show_json(found)
    else:
        for problem in found.problems:
            show(f"Problem: {problem}")
        for note in found.notes[:MOST_NOTES_SHOWN]:
            show(f"Note: {note}")
        if (more := len(found.notes) - MOST_NOTES_SHOWN) > 0:
            show(f"--json lists {more:,} more notes.")
        ruling = "does not conform" if found.problems else "conforms"
        show(f"{folder} {ruling}: concepts {found.concepts:,}, problems {len(found.problems):,}.")
    if found.problems:
        raise Exit(ANSWER_IS_NO)
