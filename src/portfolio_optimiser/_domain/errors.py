"""Errors that a person can act on."""

from pydantic import ValidationError

MOST_FAULTS_SHOWN = 5

_PLAIN = {
    "extra_forbidden": "unknown field",
    "decimal_parsing": "not a plain number such as 20000 or 1234.50",
    "string_too_short": "must not be empty",
}


class InputError(Exception):
    """Bad input or usage. It says where, what was found and what to do."""

    def __init__(self, place: object, found: str, fix: str = "") -> None:
        super().__init__(place, found, fix)
        self.place = str(place)
        self.found = found
        self.fix = fix

    def __str__(self) -> str:
        first = f"{self.place}: {self.found}" if self.place else self.found
        return f"{first}\n{self.fix}" if self.fix else first

    @classmethod
    def invalid(cls, place: object, error: ValidationError, fix: str = "") -> "InputError":
        """Name each field that failed validation."""
        return cls(place, "; ".join(faults(error)[:MOST_FAULTS_SHOWN]) + ".", fix)


class Halted(Exception):
    """The models' work cannot go on now. What is finished is kept, and the run can be resumed."""


class BudgetExhausted(Halted):
    """A reservation cannot fit under a cap, even with nothing else in flight."""

    def __init__(self, cap: str, limit: object, needed: object, option: str) -> None:
        super().__init__(cap, limit, needed, option)
        self.cap = cap
        self.limit = limit
        self.needed = needed
        self.option = option

    def __str__(self) -> str:
        needs = f"going on needs at least {self.needed}"
        return f"The {self.cap} cap of {self.limit} is reached: {needs}. Raise {self.option}."


def faults(error: ValidationError) -> list[str]:
    """One short phrase for each field that failed."""
    phrases = []
    for fault in error.errors():
        field = ".".join(map(str, fault["loc"]))[:80]
        problem = _PLAIN.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
        phrases.append(f"{field}: {problem}" if field else problem)
    return phrases
