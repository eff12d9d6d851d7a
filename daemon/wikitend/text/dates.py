"""Reads a date as people and sites write it, and returns it in ISO 8601."""

import calendar
import re
import unicodedata
from contextlib import suppress
from datetime import date

from wikitend.core.caches import cached

_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)")
_COMPACT = re.compile(r"(\d{4})(\d\d)(\d\d)(?:$|T|\d{4}(?:\d\d)?$)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4})(?!\d)")
_NEARBY = re.compile(
    r"\b(?:last|next|ago|previous|coming|derni|prochain|vorjahr|letzte|nächste|pasado|próximo"
    r"|прошл|следующ)|[去昨明来]年",
    re.IGNORECASE,
)
_MONTH_LANGUAGES = ["en", "de", "fr", "es", "pt", "it", "nl", "sv", "pl", "tr", "ru", "uk", "ar"]


def iso_date(value: object) -> str:
    """Returns a day as `2027-01-02`, or "" if it is no single day, as 01/02/2027 is not."""
    written = unicodedata.normalize("NFKC", str(value or "").strip()).strip("[]")[:60]
    if found := _YEAR_FIRST.match(written) or _COMPACT.match(written):
        return _day(*found.groups())
    if found := _YEAR_LAST.match(written):
        first, separator, second, year = found.groups()
        readings = {
            _day(year, second, first),
            "" if separator == "." else _day(year, first, second),
        }
        readings.discard("")
        return readings.pop() if len(readings) == 1 else ""
    numbers = re.findall(r"\d+", written)
    has_year_and_day = len(numbers) > 1 and 4 in map(len, numbers)
    return _worded_day(written) if has_year_and_day and re.search(r"[^\W\d]{3}", written) else ""


def _day(year: str, month: str, day: str) -> str:
    try:
        return date(int(year), int(month), int(day)).isoformat()
    except ValueError:
        return ""


@cached(1024)
def _worded_day(written: str) -> str:
    import dateparser

    with suppress(ValueError, OverflowError):
        if day := dateparser.parse(
            written,
            languages=_MONTH_LANGUAGES,
            settings={"STRICT_PARSING": True, "PARSERS": ["absolute-time"]},
        ):
            return str(day.date())
    return ""


def years_meant(text: str, published: str) -> list[str]:
    """Returns the years that a text may mean without naming them, as by "this year" or "last May".

    That is its own year, and those on either side if it speaks of a last or next time, or of
    a month and no year.
    """
    if not published[:4].isdecimal():
        return []
    year = int(published[:4])
    has_month = any(month in text for month in calendar.month_name[1:])
    is_near = _NEARBY.search(text) or (has_month and not re.search(r"\d{4}", text))
    return [str(year + step) for step in ((0, -1, 1) if is_near else (0,))]
