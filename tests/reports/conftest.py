import shutil
import subprocess

import pytest


@pytest.fixture(scope="session")
def libreoffice(tmp_path_factory):
    """Opens workbooks in LibreOffice, which calculates any formula that has no value, and saves them again."""
    if not (program := shutil.which("soffice")):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def save_again(*paths):
        folder = paths[0].parent / "saved"
        command = [program, profile, "--headless", "--convert-to", "xlsx", "--outdir", folder, *paths]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return [folder / path.name for path in paths]

    return save_again
