"""Decides what each sentence is about, and what the whole document is about."""

import re
from collections import Counter
from dataclasses import dataclass

from wikitend.editors.offline import wording
from wikitend.editors.offline.headings import is_generic, named_by
from wikitend.editors.offline.languages import ENGLISH
from wikitend.editors.offline.lexicon import CLOSED, DETERMINERS, is_ordinary, look_up
from wikitend.editors.offline.prose import Line
from wikitend.editors.offline.terms import Glossary, Term
from wikitend.model.names import name_key, word_keys

_GROUPS = ("genus", "family", "tribe", "order", "group", "class")
_PRODUCTS = ("project", "library", "framework", "tool")
_APPOSITION = r"(?:^|, |\b[a-z]+ ){}, (?P<what>(?:an?|the) [^,.;()]{{12,120}})(?:, (?!and|or)|\.$)"


@dataclass(eq=False)
class Fact:
    """A sentence that stands alone."""

    line: Line
    subject: Term | None  # The term that is its grammatical subject.
    mentions: list[Term]
    defines: bool = False


def headword(title: str, lines: list[Line], glossary: Glossary) -> Term | None:
    """The term that the whole document describes, as an encyclopedia's entry does."""
    name = named_by(title)
    key = name_key(name)
    opening = lines[:12]
    bold = [name_key(bold) for line in opening[:3] for bold in line.block.bold]
    term = glossary.terms.get(key)
    keys = term.keys if term else [key]
    about = [line for line in opening if line.key in keys]
    marked = any(key in bold for key in keys)
    defined = any(line.genus for line in about)
    if is_generic(name) and not (marked and defined):
        return None
    if marked or defined or (len(about) > 1 and (" " in name or glossary.is_proper(name))):
        term = glossary.add(name, marked=True)
        if marked:
            # The author's own spelling wins over a singular or a sentence case of ours.
            term.name = name if name_key(term.name) == key else term.name
    elif (
        (first := next((line for line in opening[:2] if line.genus), None))
        and first.clause
        and (first.key in bold or (first.key.startswith(f"{key} ") and len(key) > 2))
        and glossary.is_name(first.clause.subject)
    ):
        term = glossary.add(first.clause.subject, marked=True)
        if set(key.split()) < set(first.key.split()) and " " in key:
            glossary.alias(term, name)
            term.name, term.aliases = name, [first.clause.subject]
    elif opening and key in _keyed(opening[0].text[:60]) and glossary.is_name(name):
        if not glossary.is_proper(name) and not opening[0].genus:
            return None
        term = glossary.add(name, marked=True)
    else:
        return None
    glossary.add_lead_names(term, opening)
    return term


def title_terms(title: str, lines: list[Line], glossary: Glossary) -> list[Term]:
    """Phrases of a long title that the text keeps making statements about."""
    subjects = Counter(line.key for line in lines)
    spelled = {line.key: line.clause.subject for line in lines if line.clause}
    keyed = _keyed(title)
    for key, count in subjects.items():
        if key and count > 1 and f" {key} " in keyed and glossary.is_name(spelled[key]):
            glossary.add(spelled[key])
    found = [term for key, term in glossary.terms.items() if f" {key} " in keyed]
    return list(dict.fromkeys(found))


def _keyed(text: str) -> str:
    return f" {' '.join(word_keys(text))} "


def facts_of(lines: list[Line], glossary: Glossary, head: Term | None) -> list[Fact]:
    """Puts names in the place of pronouns, and leaves out what still leans on its neighbours."""
    language = glossary.language
    _add_short_names(lines, glossary)
    by_first_word: dict[str, list[str]] = {}
    for key in glossary.terms:
        by_first_word.setdefault(key.partition(" ")[0], []).append(key)
    facts: list[Fact] = []
    classes: dict[Term, Line] = {}
    last: tuple[Line, Term, str] | None = None
    for line in lines:
        if last and not (last[0].block is line.block and _adjacent(last[0], line)):
            last = None
        if last:
            _resolve_pronoun(line, last[2], classes.get(last[1]), glossary)
        owner = last[1] if last else head
        if owner and owner in classes and language is ENGLISH:
            _resolve_class(line, classes[owner], glossary)
        subject = glossary.terms.get(line.key)
        if subject and line.clause:
            _spell_out(line, subject, glossary)
        if subject and line.clause:
            last = line, subject, line.text[line.clause.start : line.clause.end]
        elif last and line.text.startswith(f"{wording.capitalized(last[2])}'"):
            last = line, last[1], last[2]
        else:
            last = None
        if not _stands(line, subject, glossary):
            continue
        words = word_keys(line.text)
        keyed = f" {' '.join(words)} "
        keys = (key for word in words for key in by_first_word.get(word, ()))
        mentions = dict.fromkeys(glossary.terms[key] for key in keys if f" {key} " in keyed)
        defines = bool(subject and subject not in classes and _is_definition(line, subject))
        if subject and defines:
            classes[subject] = line
        facts.append(Fact(line, subject, list(mentions), defines))
    return facts


def _adjacent(before: Line, line: Line) -> bool:
    """No sentence was left out between them."""
    text = line.block.text
    end = text.find(before.quote) + len(before.quote)
    return text[end : end + len(line.quote) + 4].lstrip().startswith(line.quote)


def _resolve_pronoun(line: Line, name: str, definition: Line | None, glossary: Glossary) -> None:
    language = glossary.language
    if not re.match(language.pronoun, line.text):
        return
    name = re.sub(r"^An? ", lambda article: article[0], name)
    plural = name[-1:].islower() and look_up(name.split()[-1].lower()).plural
    if definition and definition.clause:
        plural = definition.text[definition.clause.verb :].startswith(("are ", "were "))
        if definition.genus in _GROUPS and line.text.startswith("They "):
            name, plural = (
                f"Members of {name[:1].lower() if name[:4] == 'The ' else name[:1]}" + name[1:],
                True,
            )
    line.reword(wording.with_name_for_pronoun(line.text, name, language, plural), language)


def _resolve_class(line: Line, definition: Line, glossary: Glossary) -> None:
    """ "The genus is…" is about the genus that was defined."""
    if not line.clause or not definition.clause:
        return
    phrase = line.text[line.clause.start : line.clause.end]
    if phrase.lower() in (f"the {definition.genus}", f"this {definition.genus}"):
        name = definition.text[definition.clause.start : definition.clause.end]
        if definition.clause.article in ("", "the") and not look_up(definition.key).plural:
            _replace_subject(line, name, glossary)


def _replace_subject(line: Line, name: str, glossary: Glossary) -> None:
    assert line.clause
    start, end = line.clause.start, line.clause.end
    name = re.sub("^The ", "the ", name) if start else wording.capitalized(name)
    line.reword(line.text[:start] + name + line.text[end:], glossary.language)


def _spell_out(line: Line, subject: Term, glossary: Glossary) -> None:
    """A surname or two initials mean little away from the source."""
    assert line.clause
    public = [name_key(name) for name in (subject.name, *subject.aliases)]
    if line.key in public or glossary.language is not ENGLISH or line.clause.subject[-1] == "s":
        return
    name = subject.name
    if not subject.proper and name[1:].islower():
        name = name.lower()
    article = line.clause.article and "the "
    if line.clause.article in ("", "the") and name.lower() not in line.text.lower():
        _replace_subject(line, article + name, glossary)


def _add_short_names(lines: list[Line], glossary: Glossary) -> None:
    """ "Curie" for "Marie Curie" and "Q. robur" for "Quercus robur", in this document only."""
    subjects = {line.key for line in lines}
    pronouns = any(line.text.startswith(("He ", "She ", "His ", "Her ")) for line in lines)
    endings: dict[str, list[Term]] = {}
    for term in dict.fromkeys(glossary.terms.values()):
        first, *rest = term.name.split()
        if term.proper and len(rest) == 1 and rest[0].islower():
            endings.setdefault(f"{first[0]}. {rest[0]}", []).append(term)
        elif term.proper and 0 < len(rest) < 3 and (pronouns or not is_ordinary(rest[-1])):
            if rest[-1].istitle() and not CLOSED.intersection(rest) and not is_ordinary(first):
                endings.setdefault(rest[-1], []).append(term)
    for short, terms in endings.items():
        known = glossary.terms.get(name_key(short))
        if len(terms) == 1 and name_key(short) in subjects and not (known and known.marked):
            glossary.alias(terms[0], short, public=False)


def _stands(line: Line, subject: Term | None, glossary: Glossary) -> bool:
    if wording.dangles(line.text, glossary.language):
        return False
    if glossary.language is not ENGLISH:
        return True
    if not line.clause or (line.text.split()[0].islower() and not subject):
        return False
    first = line.clause.subject.split()[0].lower()
    return first not in ("it", "its", "they", "their", "he", "his", "she", "her", "that", "those")


def _is_definition(line: Line, subject: Term) -> bool:
    if not line.genus or not line.clause:
        return False
    # "If it rains, the mill is a ruin" defines nothing; "In music, a fugue is" does.
    opener = line.text[: line.clause.start]
    if re.match(r"(?:If|When|Since|Because|Although|While|Once|For|As|With|By)\b", opener):
        return False
    return subject.proper or subject.marked or line.opens or line.clause.article != "the"
