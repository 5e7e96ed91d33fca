"""Connections and transactions that behave alike on SQLite and PostgreSQL."""

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock

from portfolio_optimiser._domain.base import digest
from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.home import Home
from portfolio_optimiser._domain.text import Text
from portfolio_optimiser._store.records import say
from portfolio_optimiser._store.tables import REVISION
from portfolio_optimiser._store.waiting import SECONDS_IN_ONE_TRY, SECONDS_TO_WAIT, PatientConnection, is_interrupted

_SETTING = "PORTFOLIO_DATABASE_URL"
FILE_FIX = "Check the disk, or put back a backup with portfolio-optimiser restore FILE --replace."


class Database:
    def __init__(self, home: Home, before_upgrade: Callable[["Database"], object] | None = None) -> None:
        """Creates or migrates it. `before_upgrade` is called if it is a SQLite file of an older format."""
        self.url, self.file = _address(home), file_of(home)
        self.name = str(self.file or self.url.set(query={}).render_as_string(hide_password=True))
        if self.file:
            _require_file(self.file)
            patient = {"timeout": SECONDS_IN_ONE_TRY, "factory": PatientConnection}
            self.engine = sa.create_engine(self.url, max_overflow=-1, connect_args=patient)
            sa.event.listen(self.engine, "connect", _prepare_sqlite)
        else:
            patience = {"connect_timeout": 10}
            self.engine = sa.create_engine(self.url, pool_pre_ping=True, pool_timeout=120, connect_args=patience)
        if self.revision() != REVISION:
            self._migrate(before_upgrade)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.DatabaseError as error:
            cause = str(error.orig).strip().splitlines()[0]
            fix = FILE_FIX if self.file else f"Check {_SETTING}."
            raise InputError(self.name, say("no_database", cause=cause), Text(en=fix, page="")) from error

    @contextmanager
    def writing(self, lock: str = "") -> Iterator[sa.Connection]:
        """Transactions that name one lock take turns. On SQLite they all do."""
        with self.reading() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                # A machine that dies in mid-transaction must not keep its locks.
                connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{SECONDS_TO_WAIT}s'")
                if is_interrupted():
                    connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{SECONDS_IN_ONE_TRY}s'")
                if lock:
                    connection.execute(sa.select(sa.func.pg_advisory_xact_lock(int(digest(lock), 16) >> 1)))
            yield connection
            connection.commit()

    def close(self) -> None:
        """Whoever still holds it connects again."""
        self.engine.dispose()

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
        with FileLock(f"{file}.lock", is_singleton=True):
            for part in parts_of(file) if is_damaged(file) else ():  # the store says what is queued, so nothing is lost
                part.unlink()
            _log_ahead(file)
        return sa.URL.create("sqlite", database=str(file)).render_as_string()

    def revision(self) -> str | None:
        with self.reading() as connection:
            if not sa.inspect(connection).has_table("store_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM store_version").scalar()

    def _migrate(self, before_upgrade: Callable[["Database"], object] | None) -> None:
        from alembic import command, config, util

        if self.file:
            _log_ahead(self.file)
        settings = config.Config()
        settings.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        try:
            with self.writing("migration") as connection:
                if before_upgrade and self.file and (self.revision() or REVISION) < REVISION:
                    before_upgrade(self)  # under the write lock, so that it copies exactly what is changed
                settings.attributes["connection"] = connection
                command.upgrade(settings, "head")
        except util.CommandError as error:
            found = f"the database has version {self.revision()!r}, and this program knows up to {REVISION!r}."
            raise InputError(self.name, found, "Upgrade portfolio-optimiser.") from error


def file_of(home: Home) -> Path | None:
    """None where the database is PostgreSQL."""
    url = _address(home)
    return Path(url.database or "") if url.drivername == "sqlite" else None


def is_damaged(file: Path) -> bool:
    if not file.exists() or not file.stat().st_size:
        return file.exists()
    try:
        with closing(sqlite3.connect(file)) as connection:
            return bool(connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok")
    except sqlite3.DatabaseError as error:
        return error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def parts_of(file: Path) -> list[Path]:
    """A SQLite file and its log."""
    return [part for part in (file, Path(f"{file}-wal"), Path(f"{file}-shm")) if part.exists()]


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


def _require_file(file: Path) -> None:
    """SQLite takes an emptied file for a new database. Ours get their header at once, so an empty one is damaged."""
    if file.exists() and file.stat().st_size:
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{file}.lock", is_singleton=True):
        if not file.exists():
            _log_ahead(file)
        elif not file.stat().st_size:
            fix = "Put back a backup with portfolio-optimiser restore FILE --replace, or delete the file to start anew."
            raise InputError(file, "the database file is empty: what it held has been lost.", fix)


def _log_ahead(file: Path) -> None:
    """Lets readers and a writer work at once. SQLite does not wait for its own lock when it makes this change."""
    try:
        with (
            FileLock(f"{file}.lock", is_singleton=True),
            closing(sqlite3.connect(file, timeout=SECONDS_IN_ONE_TRY, factory=PatientConnection)) as connection,
        ):
            connection.cursor().execute("PRAGMA journal_mode = WAL")
    except sqlite3.Error as error:
        raise InputError(file, f"the database cannot be used ({error}).", FILE_FIX) from error


def _prepare_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # `writing` begins transactions, with the write lock taken at once
    connection.cursor().execute("PRAGMA synchronous = FULL")  # a paid reply must outlast a power cut
