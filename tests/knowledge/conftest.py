from datetime import UTC, datetime

import pytest

from portfolio_optimiser._knowledge import Library, render_concept

NOW = datetime(2030, 1, 1, tzinfo=UTC)


def clause(body="", **fields):
    return render_concept({"type": "Requirement", **fields}, body)


def paths(hits):
    return [hit.concept.path for hit in hits]


@pytest.fixture
def write(tmp_path):
    """Makes a bundle of the texts, by path without `.md`."""

    def bundle(files, name="standard"):
        (tmp_path / name).mkdir(exist_ok=True)
        for path, text in files.items():
            file = tmp_path / name / f"{path}.md"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / name

    return bundle


@pytest.fixture
def opened(tmp_path, write):
    def library(*bundles, **options):
        folders = [write(bundle) if isinstance(bundle, dict) else bundle for bundle in bundles]
        return Library.open(folders, tmp_path / "cache", now=NOW, **options)

    return library
