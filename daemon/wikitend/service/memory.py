"""A daemon rests for most of the day, so it hands back the memory that its last work took."""

import ctypes
import functools
import gc
import sys

from wikitend.catalog import Catalog

_Cached = type(functools.cache(abs))


def give_back(catalog: Catalog) -> None:
    catalog.close()  # Only the connections that are idle, with their pages.
    ours = [module for name, module in sys.modules.copy().items() if name.startswith("wikitend.")]
    for found in (value for module in ours for value in vars(module).copy().values()):
        # A cache without a limit holds something that is made once.
        if isinstance(found, _Cached) and found.cache_info().maxsize:
            found.cache_clear()
    gc.collect()
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):  # glibc keeps what was freed.
        trim(0)
