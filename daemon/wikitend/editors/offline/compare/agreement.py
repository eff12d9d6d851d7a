"""Whether two quantities or dates can both be true."""

import math
import re

from wikitend.editors.offline.compare.amounts import DATE, Amount

_APPROXIMATE = 0.1
_ROUNDING = 0.03
_CONVERSION = 0.025  # Also covers 1,000 against 1,024.


def agree(a: Amount, b: Amount) -> bool:
    """Can both describe one quantity?"""
    if a.dimension != b.dimension:
        return False
    if a.dimension == DATE:
        return _dates_agree(a, b)
    (a_low, a_high), (b_low, b_high) = _span(a), _span(b)
    # Neighbouring figures must not meet through floating-point error.
    return max(a_low - b_high, b_low - a_high) < max(_slack(a, b), _slack(b, a)) * 0.999


def equal(a: Amount, b: Amount) -> bool:
    return (
        (a.dimension, a.bound, a.month, a.day) == (b.dimension, b.bound, b.month, b.day)
        and math.isclose(a.low, b.low)
        and math.isclose(a.high, b.high)
    )


def rival_bounds(a: Amount, b: Amount) -> bool:
    """ "Over 10" and "over 15" can both hold, but a writer gives the best figure known."""
    bounded = a.bound == b.bound and a.bound in ("more", "less") and a.dimension != DATE
    return bounded and not agree(a._replace(bound=""), b._replace(bound=""))


def moment(date: Amount) -> tuple[float, int, int]:
    return date.low, date.month, date.day


def _span(amount: Amount) -> tuple[float, float]:
    return (
        -math.inf if amount.bound == "less" else amount.low,
        math.inf if amount.bound == "more" else amount.high,
    )


def _slack(amount: Amount, other: Amount) -> float:
    """How far rounding, estimating or converting may have moved it from the other."""
    size = max(abs(amount.low), abs(amount.high))
    slack = amount.step / 2
    if size >= 1000 and (other.step < amount.step or amount.step == amount.unit):
        zeros = re.findall("0*$", f"{size / amount.unit:.0f}")[0]
        if len(zeros) > 1:
            slack = max(slack, min(10 ** len(zeros) * amount.unit / 2, size * _ROUNDING))
    if amount.bound == "about":
        slack = max(slack, size * _APPROXIMATE)
    return max(slack, size * _CONVERSION) if amount.unit != other.unit else slack


def _dates_agree(a: Amount, b: Amount) -> bool:
    if {a.bound, b.bound} & {"more", "less"} or "about" in (a.bound, b.bound):
        (a_low, a_high), (b_low, b_high) = _years(a), _years(b)
        return not (a.low and b.low) or (a_low <= b_high and b_low <= a_high)
    if a.low and b.low and (a.high < b.low or b.high < a.low):
        return False
    return all(x == y for x, y in ((a.month, b.month), (a.day, b.day)) if x and y)


def _years(date: Amount) -> tuple[float, float]:
    slack = max(2, (2000 - date.low) / 50) if date.bound == "about" else 0
    return (
        -math.inf if date.bound == "less" else date.low - slack,
        math.inf if date.bound == "more" else date.high + slack,
    )
