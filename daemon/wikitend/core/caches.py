"""Caches results: for a burst of work, which the daemon ends when it rests, or for one request."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MOST_WORDS, _LONGEST_WORD = 150_000, 40

_clearers: list[Callable[[], None]] = []
Method = TypeVar("Method", bound=Callable[..., Any])

_answers: ContextVar[dict[Hashable, Any] | None] = ContextVar("answers", default=None)


def cached(size: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Makes a module's function remember its last `size` results until `clear_caches`."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        remembering = lru_cache(size)(function)
        _clearers.append(remembering.cache_clear)
        return cast("Callable[Arguments, Result]", remembering)

    return decorate


def cached_by_word(function: Callable[[str], Result]) -> Callable[[str], Result]:
    """Makes a function of one word remember its results until `clear_caches`.

    Most words recur, and looking each up is several times faster than a pattern over their text.
    """

    class Results(dict[str, Result]):
        def __missing__(self, word: str) -> Result:
            result = function(word)
            if len(self) >= _MOST_WORDS:
                self.clear()
            if len(word) <= _LONGEST_WORD:  # A script without spaces has whole sentences here.
                self[word] = result
            return result

    results = Results()
    _clearers.append(results.clear)
    return results.__getitem__


def clear_caches() -> None:
    for clear in _clearers:
        clear()


@contextmanager
def one_request() -> Iterator[None]:
    """Shares cached answers within the block. Keep it short: a new private mark may go unseen."""
    answers = _answers.get()
    token = _answers.set({} if answers is None else answers)
    try:
        yield
    finally:
        _answers.reset(token)


def cached_per_request(method: Method) -> Method:
    """Runs the method once for each set of arguments within `one_request`."""

    @wraps(method)
    def remembering(*arguments: Hashable) -> Any:
        if (answers := _answers.get()) is None:
            with one_request():
                return method(*arguments)
        if (key := (method, arguments)) not in answers:
            answers[key] = method(*arguments)
        return answers[key]

    return cast(Method, remembering)
