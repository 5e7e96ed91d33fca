"""The search index of one bundle."""

from pathlib import Path

import tantivy
from tantivy import Occur, Query

from portfolio_optimiser._knowledge.catalogue import Catalogue
from portfolio_optimiser._knowledge.languages import grams, languages


def write_index(catalogue: Catalogue, place: Path) -> None:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="freq")
    builder.add_unsigned_field("number", fast=True)
    writer = tantivy.Index(builder.build(), str(place)).writer(128_000_000, 1)
    for entry in catalogue.entries:
        concept = catalogue.concept(entry.number)
        document = tantivy.Document()
        document.add_text("words", " ".join(_terms(f"{concept.title} {concept.body}", catalogue.language)))
        document.add_unsigned("number", entry.number)
        writer.add_document(document)
    writer.commit()
    writer.wait_merging_threads()


def _terms(text: str, name: str) -> list[str]:
    language = languages()[name]
    if language.compounds:
        return [gram for word in language.content_words(text) for gram in grams(word)]
    return language.stems(text)


class Index:
    def __init__(self, place: Path, language: str) -> None:
        index = tantivy.Index.open(str(place))
        self._schema, self._searcher, self._language = index.schema, index.searcher(), language

    def search(self, text: str, top: int) -> list[tuple[int, float]]:
        terms = [Query.term_query(self._schema, "words", term, "freq") for term in _terms(text, self._language)]
        hits = self._searcher.search(Query.boolean_query([(Occur.Should, term) for term in terms]), top, False).hits
        numbers = self._searcher.fast_field_values("number", [address for _, address in hits])
        return [(int(number or 0), score) for number, (score, _) in zip(numbers, hits, strict=True)]
