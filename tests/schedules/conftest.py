from textwrap import dedent

import pytest

from portfolio_optimiser._domain.schedule import Reading
from portfolio_optimiser._schedules import read_schedule
from tests.schedules.files import HEADER


@pytest.fixture
def read(tmp_path):
    def from_text(text, header=HEADER, name="schedule.csv", **reading):
        path = tmp_path / name
        path.write_text((f"{header}\n" if header else "") + dedent(text).strip("\n") + "\n", encoding="utf-8")
        return read_schedule(path, Reading(**reading))

    return from_text
