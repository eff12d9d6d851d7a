from tests.editors.claude.conftest import vault

__all__ = ["vault"]
