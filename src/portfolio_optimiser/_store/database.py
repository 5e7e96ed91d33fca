"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from portfolio_optimiser._domain.base import digest
from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.home import Home
from portfolio_optimiser._store.tables import REVISION

SECONDS_TO_WAIT = 60
_SETTING = "PORTFOLIO_DATABASE_URL"
_FILE_FIX = "Check the disk, or restore the file from a backup."


class Database:
    def __init__(self, home: Home) -> None:
        self.url = _address(home)
        self.file = Path(self.url.database or "") if self.url.drivername == "sqlite" else None
        self.name = str(self.file or self.url.set(query={}).render_as_string(hide_password=True))
        if self.file:
            self.file.parent.mkdir(parents=True, exist_ok=True)
            self.engine = sa.create_engine(self.url, max_overflow=-1, connect_args={"timeout": SECONDS_TO_WAIT})
            sa.event.listen(self.engine, "connect", _prepare_sqlite)
        else:
            patience = {"connect_timeout": 10}
            self.engine = sa.create_engine(self.url, pool_pre_ping=True, pool_timeout=120, connect_args=patience)
        if self._revision() != REVISION:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            cause = str(error.orig).strip().splitlines()[0]
            fix = _FILE_FIX if self.file else f"Check {_SETTING}."
            raise InputError(self.name, f"the database cannot be used ({cause}).", fix) from error

    @contextmanager
    def writing(self, lock: str = "") -> Iterator[sa.Connection]:
        """Transactions that name one lock take turns. On SQLite they all do."""
        with self.reading() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A machine that dies in mid-transaction must not keep its locks.
                connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{SECONDS_TO_WAIT}s'")
                if lock:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(int(digest(lock), 16) >> 1)))
            yield connection
            connection.commit()

    def now(self, connection: sa.Connection) -> float:
        """Seconds on the one clock that all machines share."""
        if self.file:
            return time.time()
        return float(connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())

    def queue_address(self) -> str:
        """Where the queue keeps its tables: in this PostgreSQL database, or in a file of its own beside this one."""
        if not self.file:
            return self.url.render_as_string(hide_password=False)
        file = self.file.with_suffix(".queue.sqlite")
        _log_ahead(file)
        return sa.URL.create("sqlite", database=str(file)).render_as_string()

    def _revision(self) -> str | None:
        with self.reading() as connection:
            if not sa.inspect(connection).has_table("store_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM store_version").scalar()

    def _migrate(self) -> None:
        from alembic import command, config, util

        if self.file:
            _log_ahead(self.file)
        settings = config.Config()
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        try:
            with self.writing("migration") as connection:
                settings.attributes["connection"] = connection
                command.upgrade(settings, "head")
        except util.CommandError as error:
            found = f"the database has version {self._revision()!r}, and this program knows up to {REVISION!r}."
            raise InputError(self.name, found, "Upgrade portfolio-optimiser.") from error


def _address(home: Home) -> sa.URL:
    if not home.database_url:
        return sa.URL.create("sqlite", database=str(home.folder / "store.sqlite"))
    fix = "Write it as postgresql://USER:PASSWORD@HOST/DATABASE."
    try:
        url = sa.make_url(home.database_url)
    except (sa.exc.ArgumentError, ValueError):
        raise InputError(_SETTING, "this is no database address.", fix) from None  # the cause would show the password
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url.set(drivername="postgresql+psycopg")
    if url.drivername == "sqlite" and url.database not in (None, "", ":memory:"):
        return url
    raise InputError(_SETTING, f"{url.get_backend_name()!r} is not supported here.", fix)


def _log_ahead(file: Path) -> None:
    """Lets readers and a writer work at once. SQLite does not wait for its own lock when it makes this change."""
    try:
        with FileLock(f"{file}.lock"), closing(sqlite3.connect(file, timeout=SECONDS_TO_WAIT)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
    except sqlite3.Error as error:
        raise InputError(file, f"the database cannot be used ({error}).", _FILE_FIX) from error


def _prepare_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # `writing` begins transactions, with the write lock taken at once
    connection.execute("PRAGMA synchronous = FULL")  # a paid reply must outlast a power cut
