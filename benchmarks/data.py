"""Where the real data lies. It may not be committed."""

import os
from pathlib import Path

DATA = Path(os.environ.get("TEST_DATA_DIR") or Path(__file__).parents[2] / "shared" / "data")
