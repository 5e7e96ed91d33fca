"""Adds single concepts to a bundle, each linked from its indexes, all at once or not at all."""

from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from portfolio_optimiser._domain.errors import InputError
from portfolio_optimiser._ingest import swap
from portfolio_optimiser._ingest.concepts import link
from portfolio_optimiser._ingest.register import text_at
from portfolio_optimiser._knowledge import render_concept

NEW_ROOT = '---\nokf_version: "0.2"\n---\n\n# Contents\n\n'


def add_concepts(bundle: Path, concepts: Mapping[str, tuple[Mapping[str, object], str]]) -> list[str]:
    """Concepts come as `folder/name`, with frontmatter and body. One that is there stays; gives those written."""
    bundle = bundle.resolve()
    if bundle.exists() and not bundle.is_dir():
        raise InputError(bundle, "is a file.", "Give --bundle-dir a folder.")
    changes: dict[str, str | None] = {}

    def list_in(index: str, opening: str, title: str, target: str) -> None:
        text = changes.get(index) or text_at(bundle, index) or opening
        if f"({target})" not in text:
            changes[index] = text + ("" if text.endswith("\n") else "\n") + link(title, target) + "\n"

    with swap.writing(bundle):
        new = [path for path in concepts if text_at(bundle, f"{path}.md") is None]
        for path, (fields, body) in concepts.items():
            file = PurePosixPath(f"{path}.md")
            heading = file.parent.name.capitalize()
            if path in new:
                changes[str(file)] = render_concept(fields, body)
            list_in(f"{file.parent}/index.md", f"# {heading}\n\n", str(fields["title"]), file.name)
            list_in("index.md", NEW_ROOT, heading, f"{file.parent}/index.md")
        swap.apply(bundle, changes)
    return new
