"""The refusal for a file that can be read in several ways."""

from collections.abc import Iterable
from dataclasses import dataclass

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.schedule import Reading


@dataclass(frozen=True)
class Choice:
    label: str
    reading: Reading
    """The reading that was asked for, with this choice made."""


class Ambiguous(InputError):
    """A sheet, a bidder or a decimal mark must be chosen."""

    def __init__(self, place: object, found: str, fix: str = "", choices: Iterable[Choice] = ()) -> None:
        super().__init__(place, found, fix)
        self.choices = tuple(choices)
