"""Changes a bundle all at once, so that an interruption leaves the old one whole."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from portfolio_optimiser._domain.errors import InputError

LOCK = ".lock"
LOCK_SECONDS = 120


@contextmanager
def writing(bundle: Path) -> Iterator[None]:
    """One writer at a time. Clears up after one that was killed."""
    new, old = _beside(bundle)
    try:
        bundle.parent.mkdir(parents=True, exist_ok=True)
        # A lock within the bundle would be missing while the folder is replaced, which needs a writable parent.
        lock = bundle.with_name(f".{bundle.name}{LOCK}") if os.access(bundle.parent, os.W_OK) else bundle / LOCK
        with FileLock(lock, timeout=LOCK_SECONDS):
            if old.is_dir() and not bundle.exists():
                old.rename(bundle)
            bundle.mkdir(exist_ok=True)
            for leftover in (new, old):
                shutil.rmtree(leftover, ignore_errors=True)
            yield
    except Timeout as error:
        raise InputError(bundle, "another process is writing to it.", "Try again when that has ended.") from error
    except OSError as error:
        raise InputError(
            bundle, f"cannot be written ({error.strerror}).", "Choose a folder you can write to."
        ) from error


def apply(bundle: Path, changes: Mapping[str, str | None]) -> None:
    if changes and not _swap(bundle, changes):
        _change_in_place(bundle, changes)


def _beside(bundle: Path) -> tuple[Path, Path]:
    return bundle.parent / f".{bundle.name}.ingest-new", bundle.parent / f".{bundle.name}.ingest-old"


def _swap(bundle: Path, changes: Mapping[str, str | None]) -> bool:
    """Builds the new bundle beside the old, sharing the unchanged files. False if the folder cannot be replaced."""
    if Path.cwd().is_relative_to(bundle):
        return False
    new, old = _beside(bundle)
    try:
        try:
            shutil.copytree(bundle, new, symlinks=True, copy_function=os.link)
        except OSError:
            return False
        for path, text in changes.items():
            _put(new, path, _encoded(text))
        try:
            bundle.rename(old)
        except OSError:
            return False
        new.rename(bundle)
        return True
    finally:
        if old.is_dir() and not bundle.exists():
            old.rename(bundle)
        shutil.rmtree(new, ignore_errors=True)
        if not new.exists() and bundle.exists():
            shutil.rmtree(old, ignore_errors=True)


def _change_in_place(bundle: Path, changes: Mapping[str, str | None]) -> None:
    before: dict[str, bytes | None] = {}
    try:
        for path, text in changes.items():
            before[path] = (bundle / path).read_bytes() if (bundle / path).exists() else None
            _put(bundle, path, _encoded(text))
    except BaseException:
        for path, content in before.items():
            _put(bundle, path, content)
        raise


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")


def _put(root: Path, path: str, content: bytes | None) -> None:
    file = root / path
    if content is None:
        file.unlink(missing_ok=True)
        with suppress(OSError):  # A folder goes with its last file.
            for folder in list(Path(path).parents)[:-1]:
                (root / folder).rmdir()
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(".partial")
    partial.write_bytes(content)
    partial.replace(file)
