"""Reads the quantities and dates in a sentence, and tells whether two can both be true."""

import math
import re
from typing import Literal, NamedTuple

from wikitend.core.caches import cached
from wikitend.text.figures import MONTHS, Figure, joins_range, read_figures

Bound = Literal["", "about", "more", "less"]
DATE = "date"
RANK = "rank"
COUNT = "count"
_APPROXIMATE, _ROUNDING, _CONVERSION = 0.1, 0.03, 0.025  # How far each may move a figure.

# A dimension, then each unit's size in the first one, followed by its spellings.
_UNIT_TABLE = """
length: 1 m metre meter м метров метра 米 メートル 미터; 1e3 km kilometre kilometer км 公里
    千米 キロメートル; .01 cm centimetre centimeter см 厘米 センチ;
    .001 mm millimetre millimeter мм 毫米; 1e-6 µm μm micron; 1e-9 nm nanometre nanometer;
    .0254 inch inches; .3048 ft foot feet; .9144 yd yard; 1609.344 mi mile;
    9.461e15 light-year light_year
area: 1 m2 m² square_metre square_meter 平方米; 1e4 ha hectare га 公顷; 4046.86 acre;
    1e6 km2 km² sq_km square_kilometre square_kilometer км² 平方公里 平方千米;
    2589988 sq_mi square_mile; .0929 sq_ft square_feet square_foot
volume: 1 L litre liter л; .001 ml mL millilitre milliliter мл; 3.785 gallon;
    1e3 m3 m³ cubic_metre cubic_meter
mass: 1 kg kilogram kilo кг 公斤 千克; .001 g gram 克; 1e-6 mg milligram мг;
    1e-9 µg μg mcg microgram; 1e3 tonne ton metric_ton тонн 吨; .4536 lb lbs pound; .02835 oz ounce
time: 1 s sec second 秒; .001 ms millisecond; 1e-6 µs μs microsecond; 60 min minute минут 分钟;
    3600 h hr hour часов часа 小时; 86400 day дней дня 天; 604800 week; 2629800 month месяцев 个月;
    31557600 year лет; 315576000 decade; 3155760000 centuries
speed: 1 m/s; .27778 km/h kph км/ч kilometres_per_hour kilometers_per_hour; .5144 knot;
    .44704 mph miles_per_hour; 1e3 km/s kilometres_per_second kilometers_per_second
power: 1 W watt; 1e3 kW kilowatt кВт; 1e6 MW megawatt МВт; 1e9 GW gigawatt ГВт; 745.7 hp horsepower
energy: 1 Wh; 1e3 kWh; 1e6 MWh; 1e9 GWh; 1e12 TWh
frequency: 1 Hz hertz; 1e3 kHz; 1e6 MHz; 1e9 GHz
data: 1 byte; .125 bit; 1e3 kB KB kilobyte; 1e6 MB megabyte; 1e9 GB gigabyte; 1e12 TB terabyte;
    1024 KiB; 1048576 MiB; 1073741824 GiB
temperature: 1 °C ℃ degrees_Celsius degrees_C; .55556 °F ℉ degrees_Fahrenheit degrees_F
share: 1 % ％ percent per_cent процентов
$: 1 dollar USD
€: 1 € euro EUR
£: 1 GBP
"""
_UNITS = {
    spelling.replace("_", " "): (dimension, float(size))
    for dimension, units in re.findall(r"(\S+): ([^:]+)\n(?! )", _UNIT_TABLE)
    for size, *spellings in map(str.split, units.split(";"))
    for spelling in spellings
}
_UNIT = re.compile(
    rf"[\s-]?({'|'.join(map(re.escape, sorted(_UNITS, key=len, reverse=True)))})"
    r"(?:(?<=[a-z]{3})s)?(?![A-Za-zА-я\d])"
)
_BOUNDS: dict[Bound, str] = {
    "about": "about|around|approximately|approx\\.|roughly|nearly|almost|some|circa|c\\.|ca\\.|~|≈|"
    "estimated|estimated at|close to|около|примерно|约|大约|約|近|약",
    "less": "no more than|not more than|less than|fewer than|lower than|under|below|up to|at most|"
    "within|as many as|as much as|before|prior to|until|<|≤|менее|до|不到|可达|最多",
    "more": "no less than|no fewer than|more than|greater than|higher than|over|above|at least|"
    "exceeds?|exceeding|exceeded|in excess of|upwards of|after|since|>|≥|более|свыше|超过|至少",
}
_BEFORE = re.compile(
    r"(?:(?<![A-Za-zА-я])(?:"
    + "|".join(f"(?P<{bound}>{words})" for bound, words in _BOUNDS.items())
    + r"|between)\s*)?(?:(?:US ?)?(?P<money>[$€£¥₹])\s?)?$",
    re.IGNORECASE,
)
_OR_MORE = re.compile(r"\+|多|余|以上| or more\b")
_MONTH = rf"(?=[A-Zа-я])(?i:{'|'.join(MONTHS)})\b"
_DAY = r"(?<![\d,.])[0-3]?\d(?!\d|[.,]\d)"
_DATES = re.compile(
    rf"\b(?P<day>{_DAY})(?:st|nd|rd|th)? (?:of )?(?P<month>{_MONTH})(?: ?,? (?P<year>\d{{4}})\b)?"
    rf"|\b(?P<month2>{_MONTH})\.? (?:(?P<day2>{_DAY})(?:st|nd|rd|th)?(?: ?,? (?P<year2>\d{{4}})\b)?"
    r"|(?:of |, )?(?P<year3>\d{4})\b)"
    rf"|(?:(?<=\bin )|(?<=\bof )|(?<=late )|(?<=early ))(?P<month4>{_MONTH})"
    r"|(?<!\d)(?P<year4>\d{4})[-年년] ?(?P<month3>[01]?\d)"
    r"(?:-(?P<day3>\d\d)\b|[月월](?: ?(?P<day4>\d\d?)[日일])?)"
)
_YEAR_END = re.compile(
    r"(?P<decade>['’]?s\b|年代)|[年년]| (?:году|года|г\.|AD\b|CE\b)|(?P<bc> BCE?\b)"
)
_PLURAL_NOUN = re.compile(
    r" (?!was|has|is|as|its|his|this)(?:[a-z]+ed )?(?:[a-z]+s|people|men|staff)\b|[个种人名]"
)
# "One" and "first" are numbers only before a noun: not in "one of" or "first released".
_NOUN = re.compile(r" (?!of\b|and\b|to\b|in\b|that\b|\w+ed\b)[A-Za-zа-я]")
_TIME_WORD = re.compile(
    r"(?:\b(?:in|since|from|until|by|before|after|as of|year|c\.|circa|between|the|its|a) |\()$",
    re.IGNORECASE,
)
_COUNT_WORD = re.compile(
    r"(?:\b(?:is|was|are|were|ha[sd]|have|reached)|(?:total|number|population) of) $"
)


class Amount(NamedTuple):
    dimension: str
    low: float  # In the dimension's first unit. For a date, the year, or 0 when none is given.
    high: float
    step: float  # The place of its last written digit.
    bound: Bound
    start: int
    end: int
    unit: float = 1.0
    month: int = 0
    day: int = 0


@cached(16384)  # A sentence is read several times, and compared with many others.
def amounts_in(text: str) -> list[Amount]:
    """Returns the quantities, ranges and dates in a text, in order."""
    figures = read_figures(text)
    if not figures:
        return []
    dates = [_date(text, match) for match in _DATES.finditer(text)]
    figures = [f for f in figures if not any(d.start <= f.start < d.end for d in dates)]
    amounts = []
    while figures:
        low = high = figures.pop(0)
        if figures and _is_range(text, low, figures[0]):
            high = figures.pop(0)
        amount = _amount(text, low, high)
        figures = [figure for figure in figures if figure.start >= amount.end]
        if low.sure or amount.dimension not in (COUNT, RANK) or _NOUN.match(text, amount.end):
            amounts.append(amount)
    return sorted(amounts + dates, key=lambda amount: amount.start)


def agree(a: Amount, b: Amount) -> bool:
    """Tells whether two amounts of one dimension can both describe the same quantity or date."""
    if a.dimension == DATE:
        parts = ((a.month, b.month), (a.day, b.day))
        if not (a.bound or b.bound) and any(x and y and x != y for x, y in parts):
            return False
        if not (a.low and b.low):
            return True
    (a_low, a_high), (b_low, b_high) = _span(a), _span(b)
    # Neighbouring figures must not meet through floating-point error.
    return max(a_low - b_high, b_low - a_high) <= max(_slack(a, b), _slack(b, a)) * 0.999


def _span(amount: Amount) -> tuple[float, float]:
    return (
        -math.inf if amount.bound == "less" else amount.low,
        math.inf if amount.bound == "more" else amount.high,
    )


def _slack(amount: Amount, other: Amount) -> float:
    """Gives how far rounding, estimating or converting may have moved it from the other."""
    if amount.dimension == DATE:
        return max(3, (2000 - amount.low) / 50) if amount.bound == "about" else 0
    size = max(abs(amount.low), abs(amount.high))
    slack = amount.step / 2
    if size >= 1000 and (other.step < amount.step or amount.step == amount.unit):
        zeros = re.findall("0*$", f"{size / amount.unit:.0f}")[0]
        if len(zeros) > 1:
            slack = max(slack, min(10 ** len(zeros) * amount.unit / 2, size * _ROUNDING))
    if amount.bound == "about":
        slack = max(slack, size * _APPROXIMATE)
    return max(slack, size * _CONVERSION) if amount.unit != other.unit else slack


def _is_range(text: str, low: Figure, high: Figure) -> bool:
    if not joins_range(text, low, high):
        return False
    if "and" in text[low.end : high.start]:
        return "between" in text[max(low.start - 10, 0) : low.start].lower()
    return low.value < high.value or (low.value > 1000 and high.value < 100)


def _before(text: str, start: int) -> tuple[Bound, str, int]:
    """Returns the bound and currency that precede a number, and where they begin."""
    match = _BEFORE.search(text, max(start - 20, 0), start)
    assert match  # Every part is optional.
    bounds: list[Bound] = [bound for bound in _BOUNDS if match[bound]]
    return bounds[0] if bounds else "", match["money"] or "", match.start()


def _date(text: str, match: re.Match[str]) -> Amount:
    parts = {name.rstrip("234"): part for name, part in match.groupdict().items() if part}
    year, day = int(parts.get("year", 0)), int(parts.get("day", 0))
    month = MONTHS.get(parts["month"].lower()) or int(parts["month"])
    bound, _, start = _before(text, match.start())
    return Amount(DATE, year, year, 0, bound, start, match.end(), month=month, day=day)


def _amount(text: str, low: Figure, high: Figure) -> Amount:
    bound, money, start = _before(text, low.start)
    end = high.end
    if more := _OR_MORE.match(text, end):
        bound, end = "more", more.end()
    if high.ordinal:
        return Amount(RANK, low.value, high.value, 0.5, bound, start, end)
    unit = _UNIT.match(text, end)
    if not (money or unit) and (year := _year(text, low, high)):
        return year._replace(bound=bound, start=start)
    dimension, size = _UNITS[unit[1]] if unit else (COUNT, 1.0)
    offset = 32 if dimension == "temperature" and size != 1 else 0
    first, last = sorted((figure.value - offset) * size for figure in (low, high))
    end = unit.end() if unit else end
    return Amount(money or dimension, first, last, high.step * size, bound, start, end, size)


def _year(text: str, low: Figure, high: Figure) -> Amount | None:
    mark = _YEAR_END.match(text, high.end)
    first, last = low.value, high.value
    if mark and mark["bc"]:
        return Amount(DATE, -max(first, last), -min(first, last), 0, "", low.start, mark.end())
    if not (1000 <= first <= 2100 and low.end - low.start == 4):
        return None
    before = max(low.start - 12, 0), low.start
    if not (mark or _TIME_WORD.search(text, *before)):
        counts = _PLURAL_NOUN.match(text, high.end) or _COUNT_WORD.search(text, *before)
        if counts or first < 1800:
            return None
    if last < 100:
        last += first // 100 * 100
    if mark and mark["decade"]:
        last += 99 if last % 100 == 0 else 9
    return Amount(DATE, first, last, 0, "", low.start, mark.end() if mark else high.end)
