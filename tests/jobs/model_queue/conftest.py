from tests.editors.claude.conftest import server, vault

__all__ = ["server", "vault"]
