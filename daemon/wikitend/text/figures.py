"""Reads numbers as people write them: in digits of any script, in words, and with scale words."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Figure(NamedTuple):
    value: float
    step: float  # The place of its last written digit: 100,000 for "2.5 million".
    start: int
    end: int
    ordinal: bool = False
    sure: bool = True  # False where it may be no number at all: "one", "second", the 四 of 四川.


def _numbered(*rows: str) -> dict[str, int]:
    """Maps number words to their values.

    A row counts from 0 to 19, then by tens. Commas join forms; a dash skips a number.
    """
    values = (*range(20), *range(20, 100, 10))
    return {
        word: value
        for row in rows
        for value, forms in zip(values, row.split(), strict=False)
        for word in forms.split(",")
        if word != "-"
    }


_CARDINALS = _numbered(
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety",
    "ноль один,одна,одно два,две,двух три,трёх,трех четыре,четырёх,четырех пять,пяти шесть,шести "
    "семь,семи восемь,восьми девять,девяти десять,десяти одиннадцать двенадцать тринадцать "
    "четырнадцать пятнадцать шестнадцать семнадцать восемнадцать девятнадцать двадцать тридцать "
    "сорок пятьдесят шестьдесят семьдесят восемьдесят девяносто",
    "- - zwei drei vier fünf sechs sieben acht neun zehn - zwölf dreizehn vierzehn fünfzehn "
    "sechzehn siebzehn achtzehn neunzehn zwanzig dreißig vierzig fünfzig sechzig",
    "- - deux trois quatre cinq - - huit - dix onze douze treize quatorze quinze - - - - vingt "
    "trente quarante cinquante soixante",
    "- - - - cuatro cinco seis siete ocho nueve diez - doce trece catorce - dieciséis diecisiete "
    "dieciocho diecinueve veinte treinta cuarenta cincuenta sesenta",
)
_ORDINALS = _numbered(
    "- first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth "
    "thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth"
)
MONTHS = _numbered(
    "- january,jan february,feb march,mar april,apr may june,jun july,jul august,aug "
    "september,sep,sept october,oct november,nov december,dec",
    "- января февраля марта апреля мая июня июля августа сентября октября ноября декабря",
)
# These back a figure in a quote, but are too often other words to assert one in a claim.
_HINTS = [
    *MONTHS.items(),
    *_numbered(
        "no,none a,an,single,once both,twice,double,doubled,pair thrice,triple,tripled",
        "- ein,eine,un,une,uno,una dos tres - - - sept - neuf - elf,once dozen - - quince seize",
        "- 한,하나 두,둘 세,셋 네,넷 다섯 여섯 일곱 여덟 아홉 열",
    ).items(),
    *{"half": 0.5, "decade": 10, "century": 100}.items(),
    ("half", 50),
]
_SCALES = {
    word: scale
    for scale, words in {
        12: "dozen",
        10**2: "hundred",
        10**3: "thousand тыс тысяча тысячи тысяч tausend mille",
        10**5: "lakh lakhs",
        10**6: "million millions mn млн миллион миллиона миллионов millionen mio millones",
        10**7: "crore crores",
        10**9: "billion bn млрд миллиард миллиарда миллиардов milliarden mrd milliard milliards",
        10**12: "trillion трлн",
    }.items()
    for word in words.split()
}
_MONEY_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9, "t": 10**12}
_HAN_DIGITS = "〇零一二两兩三四五六七八九"
_HAN_SCALES = dict(
    zip("十百千万萬亿億천만억", (10, 100, 1e3, 1e4, 1e4, 1e8, 1e8, 1e3, 1e4, 1e8), strict=True)
)
_HAN_COUNTERS = tuple("个個种種年月日人名次条條座米岁歲歳倍件本只位项項届層层属屬")
_UNSURE = frozenset({"one", "first", "second", "third", "один", "одна", "одно"})
# On its own it points back at things that were named, and counts nothing new.
_THE_TWO = re.compile(r"(?<=the )two(?=[.,;:!?]|$)")

_DIGITS = r"\d{1,3}(?:[ \u00a0\u202f\u2009'’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,٫٬]\d+)*"
_SCALE = "[" + "".join(_HAN_SCALES) + "](?![米克瓦卡帕])"  # 千米 is a unit.
_PIECE = re.compile(
    rf"(?P<mixed>(?:\d+(?:[.,]\d+)* ?(?:{_SCALE})+)+(?:\d+(?![\d.,]))?)"
    rf"|(?P<sign>(?<![^\s(])[-−])?(?P<digits>{_DIGITS}|(?<![\w.])\.\d+)(?P<part> ?[¼-¾⅐-⅞])?"
    r"(?P<ordinal>(?:st|nd|rd|th)\b)?"
    r"|(?P<fraction>[¼-¾⅐-⅞])"
    rf"|(?P<han>[{_HAN_DIGITS}十](?:[{_HAN_DIGITS}]|{_SCALE})*)"
    # Digits that end a name, as in H2O or COVID-19, are taken with it and so count for nothing.
    r"|(?P<word>[A-Z]{2,}-\d+|[A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ][A-Za-zÀ-ÖØ-öø-ɏЀ-ӿ\d]*)"
)
_UNSCALED = re.compile(
    rf"(?<![\d.,])\d{{1,15}}(?:[.,]\d{{3}})?(?![.,]?\d|\s*(?:{'|'.join(_SCALES)}|{_SCALE}))"
)
_FUSED_DECIMAL = re.compile(r"(?<=[^\W\d])[0-9]{1,15}\.[0-9]{1,15}")  # As in "Qwen3.5".
_NEXT_WORD = re.compile(r"(\s+and\s+|[\s-]*)([^\W\d_]+)")
_RANGE = re.compile(r"\s*(?:[-–—~～至到]|to|and|or|до)\s*[$€£¥]?")
_NAME_WITH_DIGITS = re.compile(r"\b\d+(?:ers|[a-z]{3,}[A-Z][a-z]+|-[A-Z][a-z]{4,})\b")
_LONGEST = 30  # Digits. A longer run is an identifier.


def read_figures(text: str) -> list[Figure]:
    """Returns every number in the text, in order."""
    figures: list[Figure] = []
    position = 0
    for piece in _PIECE.finditer(text):
        if piece.start() < position:
            continue
        if word := piece["word"]:
            if (word := word.lower()) not in _CARDINALS and word not in _ORDINALS:
                if word in _SCALES and text[: piece.start()].lower().endswith("a "):
                    figures.append(Figure(_SCALES[word], _SCALES[word], *piece.span()))
                continue
            found = [_spelled(text, word, *piece.span())]
        elif piece.end() - piece.start() > _LONGEST:
            continue
        elif piece["digits"]:
            found = list(_written(text, piece))
        elif piece["fraction"]:
            found = [Figure(unicodedata.numeric(piece[0]), 0.01, *piece.span())]
        else:
            counted = text.startswith(_HAN_COUNTERS, piece.end()) and piece[0] != "一"
            sure = bool(piece["mixed"]) or len(piece[0]) > 1 or counted
            found = [Figure(*_han(piece[0]), *piece.span(), sure=sure)]
        if figures and joins_range(text, figures[-1], found[0]):
            figures[-1] = _range_start(text, figures[-1], found[0])
        figures += found
        position = found[-1].end
    return figures


def joins_range(text: str, low: Figure, high: Figure) -> bool:
    return _RANGE.fullmatch(text, low.end, high.start) is not None


def figures_in(text: str) -> set[float]:
    """Returns the numbers that the text surely asserts."""
    return {_rounded(figure.value) for figure in read_figures(text) if figure.sure}


def unsupported_figures(claim: str, quote: str) -> set[float]:
    """Returns the numbers that the claim asserts and the quote lacks, however it is read."""
    missing = figures_in(claim) - figures_in(quote)
    return missing and missing - {_rounded(value) for value in _readings(quote)}


def _readings(text: str) -> Iterator[float]:
    previous = 0.0
    for figure in read_figures(text):
        yield from (figure.value, abs(figure.value))
        if previous > 1000 and figure.value < 100 and text[figure.start - 1] in "-–/":
            yield previous // 100 * 100 + figure.value  # 1960–66
        previous = figure.value
    for digits in _UNSCALED.findall(text):
        # "1,234" is a thousand or a fraction, by language; "3 100" may be two numbers.
        yield from (float(digits.replace(",", ".")), float(re.sub("[.,]", "", digits)))
    yield from map(float, _FUSED_DECIMAL.findall(text))
    words = set(re.findall(r"\w+", text.lower()))
    yield from (value for word, value in _HINTS if word in words)


def _rounded(value: float) -> float:
    return float(f"{value:.14g}")


def _written(text: str, piece: re.Match[str]) -> Iterator[Figure]:
    digits = re.sub(r"[\s'’٬]", "", piece["digits"]).replace("٫", ".")
    if re.fullmatch(r"(?!0)\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?", digits):
        digits = digits.replace(",", "")
    elif re.fullmatch(r"(?!0)\d{1,3}(?:\.\d{3})+(?:\.\d{3}|,\d+)", digits):
        digits = digits.replace(".", "")
    decimals = re.split("[.,]", digits)[1:]
    if len(decimals) > 1:  # A version, a date or a list.
        for group in re.compile(r"\d+").finditer(text, *piece.span("digits")):
            yield Figure(int(group[0]), 1, *group.span())
        return
    value = float(digits.replace(",", "."))
    step = 10.0 ** -len(decimals[0]) if decimals else 1.0
    if piece["part"]:
        value, step = value + unicodedata.numeric(piece["part"][-1]), 0.01
    start, end = piece.span()
    money = text[start - 1 : start] in ("$", "€", "£")
    while (after := _NEXT_WORD.match(text, end)) and "and" not in after[1]:
        word = after[2].lower()
        scale = _SCALES.get(word) or (money and not after[1] and _MONEY_SCALES.get(word))
        if not scale or step > 1e12:
            break
        value, step, end = value * scale, step * scale, after.end()
    yield Figure(-value if piece["sign"] else value, step, start, end, bool(piece["ordinal"]))


def _spelled(text: str, word: str, start: int, end: int) -> Figure:
    if word in _ORDINALS:
        return Figure(_ORDINALS[word], 1, start, end, ordinal=True, sure=word not in _UNSURE)
    total, group, step, ordinal, first_end = 0, _CARDINALS[word], 1, False, end
    while not ordinal and total < 1e15 and (after := _NEXT_WORD.match(text, end)):
        following, joined = after[2].lower(), "and" in after[1]
        small = _CARDINALS.get(following) or _ORDINALS.get(following)
        if following in _SCALES and not joined and 0 < group < 1000:
            step = _SCALES[following]
            total, group = (total, group * step) if step < 1000 else (total + group * step, 0)
        elif small and (
            step >= 100 or (not joined and group % 100 in range(20, 100, 10) and small < 10)
        ):
            group, step, ordinal = group + small, 1, following in _ORDINALS
        else:
            break
        end = after.end()
    points_back = _THE_TWO.match(text, start)
    sure = end > first_end or not (word in _UNSURE or points_back)
    return Figure(total + group, step, start, end, ordinal, sure)


def _han(numeral: str) -> tuple[float, float]:
    """Returns the value and step of a numeral such as 二十一, 一九六六, 3万5000 or 1.2억."""
    total = group = digit = 0.0
    step = 1.0
    for part in re.findall(r"\d[\d.,]*|\S", numeral):
        if scale := _HAN_SCALES.get(part):
            step *= scale
            if scale < 1e4:
                group += (digit or 1) * scale
            elif total < scale:
                total, group = (total + group + digit) * scale, 0
            else:
                total, group = total + (group + digit) * scale, 0
            digit = 0
        elif part in _HAN_DIGITS:
            digit, step = digit * 10 + (2 if part in "两兩" else unicodedata.numeric(part)), 1
        else:
            digit, step = read_figures(part)[0][:2]
    return total + group + digit, step


def _range_start(text: str, low: Figure, high: Figure) -> Figure:
    """Gives a range's first figure the scale of its last, as in "5 to 10 million"."""
    last = text[high.start : high.end].lower()
    scale = _SCALES.get(last.split()[-1]) or _HAN_SCALES.get(last[-1])
    if scale and scale >= 1000 and low.step <= 1 and low.value * scale < high.value:
        return low._replace(value=low.value * scale, step=low.step * scale)
    return low


def without_names(text: str, names: Iterable[str] = ()) -> str:
    """Blanks out digits that are part of a name, as in "the 49ers" or any of `names`."""
    for name in names:
        if re.search(r"\d", name) and re.search(r"[^\W\d]", name):
            text = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", "_", text)
    return _NAME_WITH_DIGITS.sub("_", text)  # After a space, a hyphen would be a minus sign.
