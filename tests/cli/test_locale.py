"""A vault's names are UTF-8, whatever the locale says."""

import os
import subprocess

from tests.support.daemon import WIKITEND, quick_vault
from tests.support.vault import save
from tests.support.wiki import clip

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_accented_names_are_read_and_found_in_an_ascii_locale(tmp_path):
    root = quick_vault(tmp_path / "Anteckningar för Zoë")
    text = "**Café Zoë** is a restaurant in the town of Malmö. Café Zoë opened in 1966.\n"
    save(root, "raw/Café.md", clip("Café", text))
    for words in (["run", root, "--once"], ["search", "Malmö", "--vault", root]):
        done = subprocess.run(
            [*WIKITEND, *words], env=os.environ | ASCII, capture_output=True, check=True
        )
    assert "Café Zoë" in done.stdout.decode()
    assert (root / "wiki/sources/Café.md").exists()
