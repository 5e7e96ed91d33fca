"""Long lists, a page at a time."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

PageNumber = Annotated[int, Query(alias="page")]


@dataclass(frozen=True)
class Pages:
    asked: int
    items: int
    size: int

    @property
    def count(self) -> int:
        return max(1, -(-self.items // self.size))

    @property
    def number(self) -> int:
        return min(max(self.asked, 1), self.count)

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size
