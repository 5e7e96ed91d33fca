"""The clauses that bear on a change to some lines, and the limits in them, worded for a model."""

import re
from collections.abc import Iterable, Iterator, Sequence

from portfolio_optimiser._agents.lines import cell, index_of
from portfolio_optimiser._domain.concept import Concept
from portfolio_optimiser._domain.schedule import Line
from portfolio_optimiser._evidence.evidence import Evidence
from portfolio_optimiser._gate import measurements
from portfolio_optimiser._requirements.governing import clauses_to_read
from portfolio_optimiser._requirements.likeness import Likeness
from portfolio_optimiser._requirements.quoting import passage

SEARCH_DEPTH = 30
MOST_NEIGHBOURS = 60
LONGEST_EXCERPT = 1200
LONGEST_LIMIT = 320

_SENTENCE_END = re.compile(r"(?<=\.)\s+(?=[A-ZÆØÅ])|\n\s*\n")
_RULE = re.compile(
    r"\b(?:shall not|not be (?:allowed|permitted|used)|shall be (?:used|required)|only|skal ikke|ikke tillatt)\b", re.I
)


def clauses_for(lines: Sequence[Line], about: str, evidence: Evidence) -> Iterator[Concept]:
    """The likeliest first. A search adds only clauses beside the lines' own, unless the lines have none."""
    library = evidence.library
    chains = [chain for line in lines if (chain := clauses_to_read(line, library, about))]
    query = " ".join([about, *(line.description[:200] for line in lines[:1])])
    hits = [hit.concept for hit in library.search(query, SEARCH_DEPTH) if hit.concept.type != "Measure"]
    chapters = list(dict.fromkeys(_chapter(chain[0], evidence) for chain in chains))
    own = [next(chain for chain in chains if _chapter(chain[0], evidence) == chapter) for chapter in chapters]
    beside = [concept for concept in hits if _chapter(concept, evidence) in chapters[:1]]
    yield from (chain[0] for chain in own[:3])
    yield from (concept for chain in own[:1] for concept in chain[1:2])
    yield from beside[:1]
    yield from (chain[0] for chain in chains)
    yield from (concept for concept in hits if not chains or _chapter(concept, evidence) in chapters)
    yield from (concept for chain in own for concept in chain[1:])


def _chapter(concept: Concept, evidence: Evidence) -> tuple[str, str]:
    """Its folder, or in a flat bundle its topmost parent."""
    folder = concept.path.rpartition("/")[0]
    return concept.bundle, folder or [concept, *evidence.library.parents(concept)][-1].path


def neighbours(concepts: Iterable[Concept], evidence: Evidence) -> list[Concept]:
    """Each with its parent and the clauses beside it, since a limit often stands in one of those."""
    library, found = evidence.library, {}
    for concept in concepts:
        parents = library.parents(concept)[:1]
        for each in [concept, *parents, *(x for parent in parents for x in library.children(parent)[:MOST_NEIGHBOURS])]:
            found[each.bundle, each.path] = each
    return list(found.values())


def limits_in(concepts: Sequence[Concept], about: str, lines: Sequence[Line]) -> list[tuple[Concept, str]]:
    """Sentences that set a bound or forbid something, those nearest to the words first."""
    sentences = [
        (concept, " ".join(part.split())) for concept in concepts for part in _SENTENCE_END.split(concept.body)
    ]
    first_in = {sentence: concept for concept, sentence in reversed(sentences)}  # standards repeat themselves
    sentences = [each for each in sentences if len(each[1]) <= LONGEST_LIMIT and first_in[each[1]] is each[0]]
    index = index_of(tuple(sentence for _, sentence in sentences))
    asked = index.scores([(about, 1.0)])
    work = index.scores([(line.description, 0.5) for line in lines[:1]])
    scores = {place: score + work.get(place, 0) for place, score in asked.items()}
    least = max(scores.values(), default=0) / 3
    near = (sentences[place] for place in sorted(scores, key=lambda x: (-scores[x], x)) if scores[place] >= least)
    return [each for each in near if _RULE.search(each[1]) or any(number.bound for number in measurements(each[1]))]


def seems_about(concept: Concept, lines: Sequence[Line], evidence: Evidence) -> bool:
    """A hint, never a refusal: it is one of the lines' clauses or lies beside one, or its title shares their words."""
    parents = evidence.library.parents(concept)
    for line in lines:
        chain = clauses_to_read(line, evidence.library)
        if concept in chain or any(parent in chain[:2] for parent in parents):
            return True
    return bool(Likeness([line.description for line in lines]).scores([(concept.title, 1.0)]))


def excerpts(clauses: dict[str, Concept], about: str, room: int) -> str:
    """Earlier clauses get more of the room, and what a short one does not need goes to the rest."""
    weights = {name: 1 / (2 + place) for place, name in enumerate(clauses)}
    shares: dict[str, int] = {}
    for name in sorted(clauses, key=lambda name: len(clauses[name].body) / weights[name]):
        fair = int(room * weights[name] / sum(weights[other] for other in clauses if other not in shares))
        shares[name] = min(fair, len(clauses[name].body), LONGEST_EXCERPT)
        room -= shares[name]
    return "\n\n".join(_excerpt(name, concept, about, shares[name]) for name, concept in clauses.items())


def _excerpt(name: str, concept: Concept, about: str, most_chars: int) -> str:
    whole = len(concept.body) <= most_chars
    text = concept.body.strip() if whole else passage(concept, about, most_chars)
    title = concept.title if concept.code in concept.title else f"{concept.code} {concept.title}"
    return f"concept {name} | {cell(title, 90)}{'' if whole else ' (excerpt)'}\n{text}".strip()


def limit_rows(limits: Iterable[tuple[Concept, str]], shown: str, evidence: Evidence) -> list[str]:
    """Without those that stand in the text that is `shown` already."""
    seen = " ".join(shown.split())
    return [f"concept {evidence.library.name_of(concept)} | {limit}" for concept, limit in limits if limit not in seen]
