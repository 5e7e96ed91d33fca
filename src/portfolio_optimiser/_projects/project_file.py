"""Finds the project that a path means: a schedule, a project file, or a bundle with a cost baseline."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from portfolio_optimiser._domain.concept import Scope
from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._domain.files import read_data, read_record
from portfolio_optimiser._domain.policy import Policy
from portfolio_optimiser._domain.project import Project

BASELINE_FILE = "cost-baseline.json"

_PATH_LISTS = ("bundles", "documents", "reference_prices", "tender_files")
_RUN_PATHS = (
    "outbox_dir",
    "mandate",
    "ideas",
    "prepass_seed",
    "prepass_payload",
    "review_inbox",
    "verdict_dir",
)


def load_project(path: Path, cost_baseline: Path | None = None) -> tuple[Project, dict[str, Any]]:
    """The project, and the run options that its file holds."""
    path = path.resolve()
    if not path.exists():
        raise InputError(path, "there is no such file or folder.", "Name a schedule, a project file or a bundle.")
    replaced = {"schedule": cost_baseline.resolve()} if cost_baseline else {}
    if path.suffix.lower() == ".toml":
        return _from_file(path, replaced)
    if not path.is_dir():
        if cost_baseline:
            raise InputError(path, "this is a schedule already.", "Leave out --cost-baseline, or run that file.")
        return project_from({"schedule": path}, path), {}
    if not cost_baseline and not (path / BASELINE_FILE).is_file():
        if (path / "project.toml").is_file():
            return _from_file(path / "project.toml", {})
        raise InputError(path, f"this folder has no {BASELINE_FILE}.", "Name the schedule with --cost-baseline FILE.")
    return project_from({"name": path.name, "schedule": path / BASELINE_FILE, "bundles": [path]} | replaced, path), {}


def extend(project: Project, **settings: Any) -> Project:
    """The project with more bundles, documents or prices, and other settings replaced. None changes nothing."""
    merged = {key: getattr(project, key) for key in project.model_fields_set}
    merged |= {key: value for key, value in settings.items() if value is not None and key not in _PATH_LISTS}
    for key in _PATH_LISTS:
        if given := settings.get(key):
            added = (Path(path).resolve() for path in ([given] if isinstance(given, str | Path) else given))
            merged[key] = tuple(dict.fromkeys([*getattr(project, key), *added]))
    for key, kind in (("policy", Policy), ("scope", Scope)):
        if isinstance(merged.get(key), Path):
            merged[key] = read_record(merged[key], kind)
    try:
        return Project.model_validate(merged)
    except ValidationError as error:
        raise InputError.invalid(project.name, error, "Correct those settings.") from error


def _from_file(path: Path, replaced: dict[str, Path]) -> tuple[Project, dict[str, Any]]:
    settings = read_data(path) | replaced
    run = run_table(path, settings.pop("run", {}))
    return project_from(settings, path), run


def run_table(path: Path, run: object) -> dict[str, Any]:
    """A file's [run] table, with its paths made absolute."""
    if not isinstance(run, dict):
        raise InputError(path, "run is not a table.", "Put the run's options under a [run] heading.")
    return run | {key: _beside(path, run[key]) for key in _RUN_PATHS if key in run}


def project_from(settings: dict[str, Any], origin: Path) -> Project:
    """Paths in the settings are relative to the file that they came from."""
    settings = dict(settings)
    for key in settings.keys() & set(_PATH_LISTS):
        listed = settings[key]
        settings[key] = [_beside(origin, entry) for entry in (listed if isinstance(listed, list | tuple) else [listed])]
    if isinstance(settings.get("policy"), str):
        settings["policy"] = read_record(_beside(origin, settings["policy"]), Policy)
    if isinstance(schedule := _beside(origin, settings.get("schedule")), Path):
        name = settings.get("name") or settings.get("id") or schedule.stem
        settings = {"id": str(schedule)} | settings | {"name": name, "schedule": schedule}
    elif schedule is None:
        raise InputError(origin, "no schedule is named.", 'Add a line such as schedule = "tender.xlsx".')
    try:
        return Project.model_validate(settings)
    except ValidationError as error:
        raise InputError.invalid(origin, error, "Correct those settings.") from error


def _beside(origin: Path, entry: Any) -> Any:
    """What is no path is left for validation to name."""
    if not isinstance(entry, str | Path) or "\0" in str(entry):
        return entry
    return (origin.parent / Path(str(entry).replace("\\", "/")).expanduser()).resolve()
