"""Search beside bm25s: recall and query time on labelled questions, and indexing at 10,000 and 100,000 concepts.

With --embeddings it measures recall with the extra instead. That downloads the model, and takes about 25 minutes.
"""

import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from datetime import UTC, datetime
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median

from benchmarks.data import DATA
from portfolio_optimiser._knowledge import Library

SETS = {
    "obliqa": ("english", 10),
    "r761-titles": ("norwegian", 10),
    "tek17": ("norwegian", 10),
    "indiana": ("english", 3),
}

Search = Callable[[str, int], Iterable[int]]


def rows(name: str, file: str) -> list[dict]:
    with (DATA / "search" / name / f"{file}.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_bundle(folder: Path, corpus: Iterable[dict]) -> Path:
    for number, passage in enumerate(corpus):
        file = folder / str(number // 500) / f"{number}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        title = json.dumps(passage["title"], ensure_ascii=False)
        file.write_text(f"---\ntype: Requirement\ntitle: {title}\n---\n\n{passage['text']}\n", encoding="utf-8")
    return folder


def ours(folder: Path, embeddings: bool = False) -> Search:
    library = Library.open([folder], folder.with_name("cache"), now=datetime.now(UTC), embeddings=embeddings)
    library.search("first")
    return lambda text, top: [int(hit.concept.path.partition("/")[2]) for hit in library.search(text, top)]


def peer(corpus: list[dict], language: str) -> Search:
    import bm25s
    import Stemmer

    options = {"stopwords": language, "stemmer": Stemmer.Stemmer(language), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize([f"{p['title']} {p['text']}" for p in corpus], **options), show_progress=False)
    return lambda text, top: index.retrieve(bm25s.tokenize([text], **options), k=top, show_progress=False)[0][0]


def measure(search: Search, corpus: list[dict], queries: list[dict], top: int) -> tuple[float, float]:
    """Recall, and the median CPU milliseconds of a query that is asked for the first time."""
    shares, times = [], []
    for query in queries:
        start = time.process_time()
        found = search(query["text"], top)
        times.append(time.process_time() - start)
        shares.append(len({corpus[n]["id"] for n in found} & set(query["relevant"])) / len(query["relevant"]))
    return mean(shares), median(times) * 1000


def compare(scratch: Path, names: Iterable[str], embeddings: bool) -> None:
    for name in names:
        corpus, (language, top) = rows(name, "corpus"), SETS[name]
        searches = ours(write_bundle(scratch / name, corpus), embeddings), peer(corpus, language)
        for file in sorted((DATA / "search" / name).glob("queries*.jsonl"), reverse=True):
            (recall, ms), (their_recall, their_ms) = (measure(s, corpus, rows(name, file.stem), top) for s in searches)
            print(
                f"{name}, {file.stem}: recall@{top} {recall:.3f} (bm25s {their_recall:.3f}), "
                f"median query {ms:.2f} ms ({ms / their_ms:.1f} times bm25s's {their_ms:.2f})",
                flush=True,
            )


def opening(folder: Path) -> tuple[float, float]:
    """CPU seconds to the first answer, and the process's peak memory in MB."""
    start = time.process_time()
    ours(folder)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.process_time() - start, peak


def scale(scratch: Path) -> None:
    """Both sizes repeat the same 10,000 passages, each copy under its own title."""
    corpus, seconds = rows("obliqa", "corpus")[:10_000], []
    for size in 10_000, 100_000:
        copies = ({**p, "title": f"{p['title']} {n}"} for n, p in enumerate(islice(cycle(corpus), size)))
        folder = write_bundle(scratch / str(size), copies)
        time.sleep(2)  # newer files are always read again
        with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as fresh:
            (cold, peak), (warm, _) = fresh.map(opening, [folder, folder])
        seconds.append(cold)
        print(f"{size:,} concepts: indexed in {cold:.1f} s and {peak:.0f} MB, opened again in {warm:.2f} s", flush=True)
    print(f"Ten times the concepts take {seconds[1] / seconds[0]:.1f} times as long")


def main(embeddings: bool = False) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        compare(Path(scratch), ("tek17", "obliqa") if embeddings else SETS, embeddings)
        if not embeddings:
            scale(Path(scratch))


if __name__ == "__main__":
    main("--embeddings" in sys.argv[1:])
