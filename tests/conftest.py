import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated_home(tmp_path_factory, monkeypatch):
    """No test sees the user's key, settings or git configuration, or fetches the default model."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("WIKITEND_HOME", str(home))
    monkeypatch.setenv("WIKITEND_EMBEDDING_MODEL", "")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
        monkeypatch.delenv(name)
    return home


@pytest.fixture
def tended(tmp_path):
    from tests.support.wiki import Tended

    return Tended(tmp_path / "vault")
