"""The application that every command registers on."""

import typer

app = typer.Typer(
    help="Find cost savings in a priced schedule, and check every number and quote behind them.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
