import os
import uuid

import pytest

from portfolio_optimiser._domain.home import Home
from portfolio_optimiser._store import Store


@pytest.fixture
def postgres(monkeypatch):
    """The address of a fresh database, which commands then use."""
    if not (server := os.environ.get("TEST_POSTGRES_URL")):
        pytest.skip("TEST_POSTGRES_URL names no PostgreSQL server")
    import psycopg
    from sqlalchemy import make_url

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        url = make_url(server).set(database=name).render_as_string(hide_password=False)
        monkeypatch.setenv("PORTFOLIO_DATABASE_URL", url)
        yield url
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def store():
    return Store.open(Home.from_environment())


@pytest.fixture(params=["sqlite", "postgres"])
def either(request):
    """A store on each database in turn."""
    if request.param == "postgres":
        request.getfixturevalue("postgres")
    return Store.open(Home.from_environment())
