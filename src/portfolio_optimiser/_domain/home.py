"""Where this installation keeps its database and caches."""

import os
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path


@dataclass(frozen=True)
class Home:
    folder: Path
    database_url: str = ""
    """A PostgreSQL address; empty for SQLite in the folder."""

    @classmethod
    def from_environment(cls) -> "Home":
        folder = os.environ.get("PORTFOLIO_HOME") or user_data_path("portfolio-optimiser", appauthor=False)
        return cls(Path(folder).expanduser().resolve(), os.environ.get("PORTFOLIO_DATABASE_URL", ""))

    @property
    def cache(self) -> Path:
        """Everything in it can be made again."""
        return self.folder / "cache"
