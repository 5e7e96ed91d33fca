from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from portfolio_optimiser._cli.app import app
from portfolio_optimiser._cli.options import AsJson, BundleDirs
from portfolio_optimiser._cli.output import progress, show, show_json, warn

EXCERPT = 240


@app.command()
def search(
    query: Annotated[str | None, Argument(metavar="[QUERY]", help="Words, a question or a clause's number.")] = None,
    bundle_dirs: BundleDirs = None,
    queries: Annotated[Path | None, Option(metavar="FILE.jsonl", help='One {"id", "text"} a line.')] = None,
    top: Annotated[int, Option(metavar="N", min=1, max=10_000, help="How many concepts for each query.")] = 10,
    embeddings: Annotated[bool, Option("--embeddings", help="Also search by meaning, across languages.")] = False,
    as_json: AsJson = False,
) -> None:
    """Find the concepts that answer a query."""
    from datetime import UTC, datetime

    from portfolio_optimiser._domain.errors import InputError
    from portfolio_optimiser._domain.home import Home
    from portfolio_optimiser._domain.text import shorten
    from portfolio_optimiser._knowledge import Library, best_passage
    from portfolio_optimiser._knowledge.queries import Query, read_queries

    if not bundle_dirs:
        raise InputError("", "There is no bundle to search.", "Name one with --bundle-dir.")
    if bool(query and query.strip()) == bool(queries):
        raise InputError("", "Give either a query or --queries.")
    asked = read_queries(queries) if queries else [Query("q1", query or "")]
    with progress() as doing:
        cache, now = Home.from_environment().cache, datetime.now(UTC)
        library = Library.open(bundle_dirs, cache, now=now, embeddings=embeddings, progress=doing)
        answers = [library.search(one.text, top) for one in asked]
    for warning in library.warnings:
        warn(warning)
    if as_json:
        results = [
            [{"concept": c.path, "bundle": c.bundle, "title": c.title, "score": round(score, 4)} for c, score in hits]
            for hits in answers
        ]
        show_json({"queries": [{"id": one.id, "results": found} for one, found in zip(asked, results, strict=True)]})
        return
    for one, hits in zip(asked, answers, strict=True):
        if queries:
            show(f"\n{one.id}: {shorten(one.text, EXCERPT)}")
        for rank, (concept, _) in enumerate(hits, 1):
            show(f"{rank:>2}. {library.name_of(concept)}  {shorten(concept.title, 100)}")
            start, end, _ = best_passage(concept.body, one.text, EXCERPT)
            if excerpt := shorten(concept.body[start:end], EXCERPT):
                show(f"    {excerpt}")
        if not hits:
            languages = ", ".join(sorted({bundle.language for bundle in library.bundles}))
            show(f"Nothing matches. Try words in the bundles' language ({languages}), or --embeddings.")
