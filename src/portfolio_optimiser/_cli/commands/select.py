"""`select`: the best set under budgets."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from portfolio_optimiser._cli.app import app
from portfolio_optimiser._cli.options import AsJson
from portfolio_optimiser._cli.output import show, show_json, warn


@app.command()
def select(
    file: Annotated[Path, Argument(metavar="FILE.json", help="Candidates, budgets, conflicts and dependencies.")],
    time_limit: Annotated[float, Option(metavar="SECONDS", min=0, help="Then give the best set so far.")] = 120,
    as_json: AsJson = False,
) -> None:
    """Choose the most valuable set of candidates that fits the budgets."""
    from portfolio_optimiser._domain.base import canonical
    from portfolio_optimiser._selection import solve_file

    chosen = solve_file(file, time_limit)
    if not chosen.optimal:
        warn(f"The time limit was reached. This set is within {chosen.gap:.2%} of the best possible.")
    value = canonical(chosen.value)
    if as_json:
        show_json({"selected": chosen.selected, "value": value, "optimal": chosen.optimal, "gap": chosen.gap})
    else:
        show(f"Value {value}, from {len(chosen.selected)} selected: {', '.join(chosen.selected)}")
