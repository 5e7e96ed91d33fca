import pytest
import yaml

from portfolio_optimiser._ingest import ingest


def concepts_in(bundle):
    """Each concept's frontmatter and `body`, by its code or else its title."""
    found = {}
    for file in sorted(bundle.rglob("*.md")):
        if file.name != "index.md":
            _, head, body = file.read_text(encoding="utf-8").split("---\n", 2)
            fields = yaml.safe_load(head)
            found[fields.get("code", fields["title"])] = fields | {"body": body.strip()}
    return found


@pytest.fixture
def take(tmp_path):
    """Ingests one file. Its warnings are left in `take.warnings`."""

    def call(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        call.warnings = ingest([tmp_path / name], tmp_path / "bundle").warnings
        return concepts_in(tmp_path / "bundle")

    return call
