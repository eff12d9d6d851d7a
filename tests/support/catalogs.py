"""A folder of notes with a catalog."""

from wikitend.catalog import Catalog
from wikitend.config import UserConfig


def write(root, files):
    for path, content in files.items():
        file = root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


def catalog_of(root, files=None, report=lambda line: None, user=None):
    write(root, files or {})
    catalog = Catalog(root, ["raw"], user or UserConfig(), report)
    catalog.refresh()
    return catalog


def found(catalog, query, **options):
    return [hit.path for hit in catalog.search(query, **options)]
