"""Backing up a home, and putting a backup back: on the same machine or another, and into either database."""

import json
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import sqlalchemy as sa
from pydantic import Field

from portfolio_optimiser._domain.base import Record
from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.home import Home
from portfolio_optimiser._store import tables
from portfolio_optimiser._store.archive import (
    DATABASE,
    copy_records,
    free_name,
    keep_copy,
    kept_files,
    unpacked,
    write_archive,
)
from portfolio_optimiser._store.database import Database, file_of, is_damaged, parts_of
from portfolio_optimiser._store.presence import is_alive, is_held
from portfolio_optimiser._store.store import Store


class Contents(Record):
    projects: int
    runs: int
    verdicts: int
    files: int
    lost: tuple[str, ...] = Field(default=(), exclude_if=lambda names: not names)
    """The names of the library's standards and prices whose files are gone."""


class Restored(Contents):
    made_at: datetime
    replaced: Path | None
    """Where that which was here before is kept."""


def back_up(home: Home, target: Path) -> Contents:
    if target.exists():
        raise InputError(target, "this name is taken, and a backup replaces no file.", "Choose another name.")
    if (file := file_of(home)) and not file.exists():
        raise InputError(
            file, "there is no database here to back up.", "Study a project first, or check PORTFOLIO_HOME."
        )
    database = Store.open(home).database
    home.folder.mkdir(parents=True, exist_ok=True)
    write_archive(database, home, target)
    return _contents(database, home)


def restore(home: Home, backup: Path, *, replace: bool = False) -> Restored:
    """Nothing is lost: what it replaces is kept in the home's folder of backups."""
    if any(map(is_held, home.processes.glob("*"))):
        raise _in_use(home.folder)
    with unpacked(backup, home.folder) as (label, staged):
        _point_to(staged.folder / DATABASE, label.uploads, str(home.uploads))
        replaced = _make_room(home, replace)
        for file in kept_files(staged):  # before the records, since a migration may read the files that they name
            place = home.folder / file.relative_to(staged.folder)
            if replaced or not place.exists():
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(file, place)
        with closing(Database(staged)) as source:
            copy_records(source, Store.open(home).database)
            return Restored(**dict(_contents(source, staged)), made_at=label.made_at, replaced=replaced)


def _make_room(home: Home, replace: bool) -> Path | None:
    """Keeps what the home holds, if it holds anything."""
    fix = "Add --replace to put the backup in its place. What is here now is then kept in the folder of backups."
    file = file_of(home)
    if file and is_damaged(file):
        if not replace:
            raise InputError(file, "there is a database here, and it is damaged.", fix)
        return _set_aside(home, file)
    database = Store.open(home).database
    with database.reading() as connection:
        working = connection.scalars(sa.select(tables.processes.c.id)).all()
    if any(is_alive(database, home.processes, process) for process in working):
        raise _in_use(database.name)
    with database.reading() as connection:
        kept = (table for table in tables.metadata.sorted_tables if table not in (tables.processes, tables.sessions))
        if not any(connection.scalar(sa.select(sa.exists().select_from(table))) for table in kept):
            return None
    if not replace:
        raise InputError(database.name, "this database already holds work.", fix)
    return keep_copy(database, home, "before-restore")


def _set_aside(home: Home, file: Path) -> Path:
    """With its log, which may hold the latest changes."""
    (folder := free_name(home, "damaged", "")).mkdir(parents=True)
    for part in parts_of(file):
        shutil.move(part, folder / part.name)
    if home.profiles.exists():
        shutil.copy2(home.profiles, folder)
    return folder


def _point_to(file: Path, old: str, new: str) -> None:
    """Records name the files that were sent by their full paths. A model's replies are sealed, and are left alone."""
    if old == new:
        return
    columns = (
        "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
        " WHERE t.type = 'table' AND t.name != 'replies' AND c.type = 'TEXT'"
    )
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.create_function("moved", 1, lambda text: _moved(text, old, new))
        for table, column in connection.execute(columns).fetchall():
            connection.execute(f'UPDATE "{table}" SET "{column}" = moved("{column}") WHERE "{column}" IS NOT NULL')


def _moved(text: str, old: str, new: str) -> str:
    if text.startswith(("{", "[")):
        old, new = (json.dumps(path, ensure_ascii=False)[1:-1] for path in (old, new))
    return text.replace(old, new)


def _contents(database: Database, home: Home) -> Contents:
    counted = {"runs": tables.runs, "verdicts": tables.verdicts}
    with database.reading() as connection:
        counts = {name: connection.scalar(sa.select(sa.func.count()).select_from(it)) for name, it in counted.items()}
        projects = connection.scalar(sa.select(sa.func.count()).where(tables.projects.c.merged_into.is_(None)))
    library = Store(database, home).library()
    lost = sorted(entry.name for entry in library if not any((home.uploads / entry.id).glob("*/*")))
    return Contents.model_validate(counts | {"projects": projects, "files": len(kept_files(home)), "lost": lost})


def _in_use(place: object) -> InputError:
    return InputError(place, "a server, a worker or a run is using it.", "Stop them, and then restore the backup.")
