"""From a line to the clause that governs it."""

from portfolio_optimiser._domain.concept import Citation, Concept, Requirement
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._knowledge import Library


def passage(concept: Concept, about: str, most_chars: int) -> str:
    return concept.body[:most_chars].strip() or concept.title[:most_chars]


def missing_documents(concept: Concept, library: Library) -> tuple[str, ...]:
    import re

    return tuple(dict.fromkeys(n for n in re.findall(r"\b[NRV]\d{3}\b", concept.body) if not library.by_code(n)))


def governing(line: Line, library: Library, about: str = "") -> Requirement | None:
    coded = library.by_code(line.code) or library.by_code(line.code.partition("-")[0])
    for concept in coded or [hit.concept for hit in library.search(line.description)]:
        if concept.type != "Measure":
            return Requirement(
                citation=_citation(concept, about),
                found_by="code" if coded else "search",
                parents=tuple(_citation(parent, about) for parent in library.parents(concept) if parent.body),
                missing_documents=missing_documents(concept, library),
            )
    return None


def general_condition(name: str, library: Library) -> Citation | None:
    concept = library.get(name) or next(iter(library.by_code(name)), None)
    return _citation(concept, "") if concept else None


def _citation(concept: Concept, about: str) -> Citation:
    quote = passage(concept, about, 500)
    return Citation(concept=concept.path, bundle=concept.bundle, title=concept.title, code=concept.code, quote=quote)
