"""Makes a sentence stand alone, or tells that it cannot."""

import re
from collections.abc import Callable

from wikitend.editors.offline.grammar import ASIDE, Clause, main_clause, without_asides
from wikitend.editors.offline.languages import ENGLISH, HAN, KANA, OTHER, Language
from wikitend.editors.offline.lexicon import CLOSED

SHORTEST, LONGEST = 24, 600
_WIDE = f"{HAN}{KANA}，。、；：（）《》「」"
_LOOSE_SPACE = re.compile(
    rf"(?<=[{_WIDE}]) (?=[{_WIDE}“”\d])|(?<=[（：“”]) (?=[{_WIDE}])"
    r"|(?<=[（：]) | (?=[，。、；：（）])"
    r"|(?<=\w) (?=[,.;)](?:\s|$)|['’]s\b|-[a-z]{3})|(?<=\() |(?<=[а-яА-Я])\u0301"
    r"|(?<=[\w)]) (?=(?:[은는을를의에와과로]|에서|으로|이다)\b)"
)
# Citations, pointers, pronunciations and spellings in other languages.
_NOISE = re.compile(
    r"(?i)et al|[a-z]{2},? (?:1[89]|20)\d\d[a-z]?[;)](?<!\bin .....)(?<!since .....)|\bsee\b|"
    r"\b(?:fig(?:ure)?s?|tables?|eq(?:uation)?s?|refs?|section|box|chart|exhibit|video|appendix|cf)\b|"
    r"pronounc|listen|romani[sz]ed|transl\.|[ˈˌːɐ-ʯ]|^.[\s\d,;–-]{0,3}.$|^.\W*.$|https?:|[=<>]|"
    r"\b(?:above|below)\)|e\.g\.,?\s*\)|reviewed in|, ?[;)]|\((?-i:[A-Z]\w+): "
)
_REFERENCE_MARK = re.compile(
    r"\s?\[(?:[\d\s,;–-]*|citation needed|\w+ \d+|[a-z]+\?|"
    r"[^][]{0,40}[ˈˌːɐ-ʯ:][^][]{0,60})\](?:,(?= ?\[))?"
)
_BROKEN = re.compile(
    r"https?://|www\.|[{}\\|=→↑©®]|\$[^\d\s]|\.\.\.|…|\b(?:ISBN|doi|Retrieved|Archived)\b|, ?[,.]"
    r"|\b(?:the|an?|of|by|in|and|or|to|from|with|as|both)(?:[,.;]$| (?:and|of) | \()"
    r"|\b(?:in|by|of|from) (?:is|are|and)\b"
)
_SALES = re.compile(
    r"(?i)\b(?:sign up|(?:read|learn|find out) more|"
    r"subscribe|newsletter|cookies? (?:policy|settings)|free trial|contact us|"
    r"stay (?:tuned|up to date)|world-class|best-in-class|cutting-edge|game-chang\w+|amazing|"
    r"awesome|all rights reserved|affiliate|sponsored|thanks? (?:you|for)|you['’]re reading|"
    r"log ?in to|javascript (?:is|must be) (?:dis|en)abled|creative commons|your browser|"
    r"meteoric|fast-paced|ever-(?:evolving|changing)|supercharg\w+|laser-focused|no-brainer)\b"
)
_EMPTY_IT = re.compile(
    r"It (?:(?:\w+ ){1,5}?that\b|(?:is|was|\w+ be|becomes?|seems?|remains?) (?:\w+ )?(?:\w+ble|"
    r"likely|important|necessary|easy|hard|difficult|common|useful|best|better|time|worth|\w*clear|"
    r"recommended|essential|crucial|tempting|an? \w+ \w+ to)\b|(?:takes|took|turns|depends)\b)"
)
_REWORDINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (
            r", (?:however|for (?:example|instance)|therefore|though|"
            r"on the (?:other hand|contrary)),",
            "",
        ),
        (r"([a-z][A-Z][a-z]+) s\b", r"\1s"),  # The plural of a name in code style.
        (r"^It['’]s (?=an? |the )", "It is "),
        (r" the \(([A-Z]{2,})\)", r" \1"),  # A clipper dropped the link that spelled it out.
        (
            r"^(?:Here,? |In this \w+, )?[Ww]e (?:introduce|present|propose|describe) "
            r"((?!an? )[^,:]{2,60})[,:] (an? )",
            r"\1 is \2",
        ),
    )
]
_AGREEING = {("Der", "Er"), ("Die", "Sie"), ("Le", "Il"), ("La", "Elle")}
_TRANSLATION = re.compile(f"[{_WIDE}]{{12}}")
_ENDS = re.compile(r"[.。．।։۔።][\"”’)）]?$")
_LABEL = re.compile(r"(?i)(?:update|edit|note|warning)(?:$|\W+(?:\w+ )?\d)")
_ENTRY = re.compile(r"(?P<label>[^:.,]{2,40}?)(?::| [-–—]) (?P<rest>[A-Za-z].*)")


def tidied(sentence: str, language: Language) -> str:
    """Without citations, pronunciations, a leading connective or the gaps that links leave."""
    text = _REFERENCE_MARK.sub("", " ".join(sentence.split()))
    text = ASIDE.sub(lambda aside: "" if _NOISE.search(aside[0].strip()) else aside[0], text)
    text = _LOOSE_SPACE.sub("", text).strip()
    if connective := re.match(language.connective, text):
        text = capitalized(text[connective.end() :].lstrip())
    if language is ENGLISH:
        for pattern, replacement in _REWORDINGS:
            text = pattern.sub(replacement, text)
    return text


def is_statement(text: str, language: Language, shortest: int = SHORTEST) -> bool:
    """A whole declarative sentence of prose."""
    return (
        shortest <= len(text) * language.width <= LONGEST
        and bool(_ENDS.search(text))
        and (text[0].isalnum() or text[0] in "《「『")
        and text.count("(") == text.count(")")
        and text.count("“") == text.count("”")
        and text.count('"') % 2 == 0
        and not _BROKEN.search(text)
        and not (language is ENGLISH and _TRANSLATION.search(text))
        and not _SALES.search(text)
    )


def dangles(text: str, language: Language) -> bool:
    return bool(re.search(language.dangling, text) or re.match(language.pronoun, text))


def clause_of(text: str, language: Language) -> Clause | None:
    if language is ENGLISH:
        return main_clause(text)
    found = re.match(language.subject, without_asides(text))
    if not found:
        return None
    start, end = 0 if language is OTHER else found.start("subject"), found.end("subject")
    return Clause("", " ".join(found["subject"].split()), start, end, found.start("verb"))


def entry_as_sentence(text: str, bold: tuple[str, ...]) -> str:
    """A glossary's "Sluice: A gate…" as "Sluice is a gate…"; a label before a sentence goes."""
    if bold and _LABEL.match(bold[0]) and text.startswith(f"{bold[0]} "):
        text = text[len(bold[0]) + 1 :]
    entry = _ENTRY.fullmatch(text)
    if not entry:
        return text
    if not any(term.rstrip(": ") == entry["label"] for term in bold):
        labelled = entry["label"].count(" ") < 3 and entry["rest"][0].isupper()
        return entry["rest"] if labelled else text
    rest = entry["rest"]
    clause = main_clause(rest)
    if re.match(r"(?i)an? ", rest) and not clause and "/" not in entry["label"]:
        return f"{entry['label']} is {rest[0].lower()}{rest[1:]}"
    return capitalized(rest) if clause else text


def with_name_for_pronoun(text: str, name: str, language: Language, plural: bool) -> str:
    """The sentence with `name` for its opening pronoun, or as it was if that cannot be right."""
    pronoun = re.match(language.pronoun, text)
    if not pronoun:
        return text
    rest = text[pronoun.end() :]
    if language is OTHER and (name.split()[0], pronoun[0]) not in _AGREEING:
        return text
    if language is not ENGLISH:
        return name + rest
    if (pronoun[0] in ("They", "Their")) != plural or _EMPTY_IT.match(text) or rest[0] != " ":
        return text
    if pronoun[0] in ("Its", "Their", "His", "Her"):
        name += "'" if name.endswith("s") else "'s"
    return capitalized(name) + rest


def within(scope: str, text: str, language: Language, is_proper: Callable[[str], bool]) -> str:
    if language is ENGLISH and text.startswith("In "):
        return f"{scope}: {text}"
    if language is ENGLISH and (first := re.match(r"([A-Z][a-z]*(?:-[a-z]+)*)\b( [A-Z])?", text)):
        named = first[1].lower() not in CLOSED and (first[2] or is_proper(first[1]))
        text = text if named else text[0].lower() + text[1:]
    return language.within.format(scope) + text


def capitalized(text: str) -> str:
    """Leaves names such as "iPod" as they are."""
    first = text.partition(" ")[0]
    return text[:1].upper() + text[1:] if first.islower() and not re.search(r"\d", first) else text
