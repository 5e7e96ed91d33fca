"""A backup file: a zip of the database as SQLite, the files that were sent to the app, and the model profiles."""

import sqlite3
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import sqlalchemy as sa
from pydantic import ValidationError

from portfolio_optimiser._domain.base import Record
from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.home import Home
from portfolio_optimiser._store.database import FILE_FIX, Database, is_damaged
from portfolio_optimiser._store.tables import REVISION, metadata, processes, sessions

DATABASE = "store.sqlite"
"""A folder that holds the unpacked backup is a home."""
_LABEL = "backup.json"
_ROWS_AT_ONCE = 50
_PASSING = (processes, sessions)


class Label(Record):
    format: Literal[1] = 1
    made_at: datetime
    database_version: str
    uploads: str
    """The folder that the records name for the files that were sent."""


def write_archive(database: Database, home: Home, target: Path) -> None:
    """Others may go on working. The files are copied after the records, so that none that a record names is missed."""
    label = Label(made_at=datetime.now(UTC), database_version=database.revision() or "", uploads=str(home.uploads))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=home.folder) as scratch, TemporaryDirectory(dir=target.parent) as beside:
            _snapshot(database, Path(scratch))
            partial = Path(beside) / "partial"
            with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                archive.writestr(_LABEL, label.model_dump_json(indent=1))
                archive.write(Path(scratch) / DATABASE, DATABASE)
                for file in kept_files(home):
                    with suppress(FileNotFoundError):  # an upload that no run used is cleared away in time
                        archive.write(file, file.relative_to(home.folder))
            partial.replace(target)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(target, f"the backup cannot be made ({cause}).", "Check the folder and its space.") from error


def keep_copy(database: Database, home: Home, why: str) -> Path:
    write_archive(database, home, target := free_name(home, why, ".zip"))
    return target


def free_name(home: Home, why: str, suffix: str) -> Path:
    """A place in the home's own folder of backups."""
    names = (f"{why}-{datetime.now(UTC):%Y%m%d}-{number}{suffix}" for number in count(1))
    return next(path for name in names if not (path := home.folder / "backups" / name).exists())


def kept_files(home: Home) -> list[Path]:
    return [file for file in (home.profiles, *sorted(home.uploads.rglob("*"))) if file.is_file()]


@contextmanager
def unpacked(file: Path, inside: Path) -> Iterator[tuple[Label, Home]]:
    inside.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=inside, ignore_cleanup_errors=True) as scratch:
        try:
            with zipfile.ZipFile(file) as archive:
                label = Label.model_validate_json(archive.read(_LABEL))
                archive.getinfo(DATABASE)
                archive.extractall(scratch)
            if is_damaged(Path(scratch) / DATABASE):
                raise zipfile.BadZipFile
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValidationError) as error:
            fix = "Give a file that portfolio-optimiser backup wrote."
            raise InputError(file, "this is no backup, or it is damaged.", fix) from error
        if label.database_version > REVISION:
            raise InputError(file, "this backup was made by a later version.", "Upgrade portfolio-optimiser.")
        yield label, Home(Path(scratch))


def copy_records(source: Database, target: Database) -> None:
    """In place of all that the target holds, as one transaction on each side. Both have today's tables."""
    with source.reading() as reading, target.writing("migration") as writing:
        reading.exec_driver_sql("BEGIN" if source.file else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for table in metadata.sorted_tables:
            writing.execute(table.delete())
            if table in _PASSING:
                continue
            rows = reading.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE)).mappings()
            for some in rows.partitions():
                writing.execute(table.insert(), [dict(row) for row in some])
            if not target.file and (serial := table.autoincrement_column) is not None:
                counter = sa.func.pg_get_serial_sequence(table.name, serial.name)
                writing.execute(sa.select(sa.func.setval(counter, sa.func.coalesce(sa.func.max(serial), 0) + 1, False)))


def _snapshot(database: Database, folder: Path) -> None:
    if database.file:
        with closing(sqlite3.connect(database.file)) as live, closing(sqlite3.connect(folder / DATABASE)) as copy:
            live.execute("SELECT count(*) FROM store_version")  # the copying would wait for a lock without end
            live.backup(copy)
        if is_damaged(folder / DATABASE):
            raise InputError(database.file, "the database is damaged, so no backup was made of it.", FILE_FIX)
    else:
        with closing(Database(Home(folder))) as staged:
            copy_records(database, staged)
