import pytest

from tests.support.vault import new_vault


@pytest.fixture
def root(tmp_path):
    return tmp_path.resolve() / "My vault [1]"


@pytest.fixture
def vault(root):
    return new_vault(root)
