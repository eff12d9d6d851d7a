"""The named things of one document, and their other names."""

import re
from collections import Counter
from dataclasses import dataclass, field
from urllib.parse import unquote

from wikitend.editors.offline.grammar import ASIDE
from wikitend.editors.offline.headings import is_generic
from wikitend.editors.offline.languages import ENGLISH, Language
from wikitend.editors.offline.lexicon import CLOSED, is_ordinary, look_up, wordset
from wikitend.editors.offline.prose import Line
from wikitend.editors.offline.wording import capitalized
from wikitend.model.document import Block
from wikitend.model.names import name_key, word_keys

_SHORT_FORM = re.compile(r" ?[(（] ?(?P<short>[a-z]{0,2}[A-Z][A-Za-z\d/-]{0,7}[A-Z\d]s?) ?[),;）]")
_ARTICLE_LINK = re.compile(r"/wiki/(?P<title>[^#?:()]+)$")
_INNER = wordset("of for the and de von van der da la")
# A phrase that opens with one of these points at a particular thing instead of naming a kind.
_POINTING = wordset(
    "same different similar new old recent previous current present next last first second third "
    "final initial original main key important typical simple single individual specific whole "
    "entire full actual overall general common possible potential future further additional "
    "multiple numerous large small larger smaller higher lower high low good bad best early later "
    "corresponding resulting remaining following proposed observed given existing underlying "
    "four five six seven eight nine ten"
)
_CALENDAR = wordset(
    "january february march april may june july august september october november december monday "
    "tuesday wednesday thursday friday saturday sunday today yesterday tomorrow"
)


@dataclass(eq=False)
class Term:
    name: str
    proper: bool
    marked: bool = False  # The author set it off: in bold, by a link or with an acronym.
    aliases: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)


class Glossary:
    """Terms by the key of every name that this document uses for them."""

    def __init__(self, blocks: list[Block], lines: list[Line], language: Language) -> None:
        self.language = language
        self.terms: dict[str, Term] = {}
        self._text = "\n".join(block.text for block in blocks)
        self._words = Counter(self._text.replace(",", " ").replace(".", " .").split())
        self._keys = f" {' '.join(word_keys(self._text))} "
        for block in blocks:
            self._add_acronyms(block.text)
        subjects = {line.key for line in lines}
        for block in blocks:
            self._add_marked(block, subjects)
        for line in lines:
            self._add_subject(line)

    def count(self, name: str) -> int:
        term = self.terms.get(key := name_key(name))
        return sum(self._keys.count(f" {key} ") for key in (term.keys if term else [key]))

    def add(self, name: str, marked: bool = False) -> Term:
        key = name_key(name)
        if key not in self.terms:
            proper = self.is_proper(name)
            self.terms[key] = Term(name if proper else self._common(name), proper, keys=[key])
        self.terms[key].marked |= marked
        return self.terms[key]

    def alias(self, term: Term, name: str, public: bool = True) -> None:
        """A name that is not `public` holds in this document only."""
        key = name_key(name)
        other = self.terms.get(key)
        if not key or other is term:
            return
        for taken in other.keys if other else [key]:
            self.terms[taken] = term
            term.keys.append(taken)
        if public:
            term.aliases += [other.name, *other.aliases] if other else [name]

    def is_name(self, phrase: str) -> bool:
        """A short noun phrase that could head a page."""
        if not 1 < len(phrase) <= 60 or is_generic(phrase) or re.search(r"[,:;_=/\"“”]", phrase):
            return False
        words = phrase.split()
        if self.language is not ENGLISH:
            return len(words) <= 4 and not re.search(self.language.dangling + "|^\\d|的", phrase)
        lower = [word.lower() for word in words]
        if len(words) > 6 or not phrase[0].isalpha() or lower[0] in _CALENDAR:
            return False
        if lower[0] in CLOSED and not words[0].isupper() or lower[-1] in CLOSED:
            return False
        if self.is_proper(phrase):
            return True
        last = look_up(lower[-1].rpartition("-")[2])
        return (
            len(words) <= 4
            and lower[0] not in _POINTING
            and not CLOSED.intersection(lower)
            and not re.search(r"['’.]|\b\d+\b|\b\w\b", phrase)
            and (last.noun or not last.known or lower[-1].endswith("ing"))
        )

    def is_proper(self, phrase: str) -> bool:
        """Whether its capitals are its own, not those of a heading or a sentence's start."""
        words = [word for word in phrase.split() if word not in _INNER]
        if not words or phrase.islower() or not re.search("[A-ZА-Я]", phrase):
            return False
        if len(words) > 1:
            capitals = all(not word.islower() for word in words)
            binomial = len(words) == 2 and not any(map(is_ordinary, words)) and words[0].istitle()
            return (capitals or binomial) and self._text.count(phrase.lower()) <= (
                self._text.count(phrase) // 2
            )
        if not phrase[1:].islower():
            return True
        if self._words[phrase.lower()] * 2 > self._words[phrase]:
            return False
        if self.language is ENGLISH and not is_ordinary(phrase):
            return True
        return bool(re.search(rf"[a-zа-я,] {re.escape(phrase)}\b(?! [A-Z])", self._text))

    def _common(self, name: str) -> str:
        """In sentence case, and singular where the text uses the singular."""
        if self.language is not ENGLISH:
            return capitalized(name)
        if name.lower() in self._text:
            name = name.lower()
        singular = re.sub(r"(?<=\w\w[^siu])s$", "", re.sub("ies$", "y", name))
        if singular != name and re.search(rf"(?i){re.escape(singular)}\b", self._text):
            name = singular
        return capitalized(name)

    def _add_acronyms(self, text: str) -> None:
        for found in _SHORT_FORM.finditer(text):
            short = re.sub(r"(?<=[A-Z])s$", "", found["short"])
            long = _long_form(short, text[max(0, found.start() - 90) : found.start()])
            if long and name_key(short) not in self.terms and self.is_name(long):
                # Two letters stand for too many things to join pages by.
                self.alias(self.add(long, marked=True), short, public=len(short) > 2)

    def _add_marked(self, block: Block, subjects: set[str]) -> None:
        for bold in block.bold:
            if name_key(bold) in subjects and self.is_name(bold):
                self.add(bold, marked=True)
        for anchor in block.anchors:
            link = _ARTICLE_LINK.search(anchor.target)
            title = unquote(link["title"]).replace("_", " ") if link else ""
            if not self.is_name(title):
                continue
            if name_key(title) == name_key(anchor.label):
                self.add(anchor.label, marked=True)
            elif anchor.label.isupper() and _long_form(anchor.label, title) == title:
                term = self.add(title, marked=True)
                self.alias(term, anchor.label, public=len(anchor.label) > 2)

    def _add_subject(self, line: Line) -> None:
        if not line.clause or line.key in self.terms or not self.is_name(line.clause.subject):
            return
        subject = line.clause.subject
        if self.language is not ENGLISH:
            wanted = bool(line.genus) and self.count(subject) > 2
        elif self.is_proper(subject):
            # An acronym that is never spelled out may mean something else in the next source.
            wanted = len(subject) > 3 or (len(subject) == 3 and bool(line.genus))
        else:
            repeats = 2 if line.genus else 4
            wanted = (" " in subject or bool(line.genus)) and self.count(subject) >= repeats
        if wanted:
            self.add(subject)

    def add_lead_names(self, term: Term, lines: list[Line]) -> None:
        """Bold names beside the subject of a lead sentence, or after "It is also known as"."""
        for line in lines:
            if not line.lead or not line.block.bold:
                continue
            verb = line.clause.verb if line.clause else len(line.text)
            naming = re.search(self.language.naming, line.text)
            opens = line.order == 0 or self.terms.get(line.key) is term
            if naming and naming.start() < verb + 24 and not line.genus:
                span = line.text if opens or re.match(self.language.pronoun, line.text) else ""
            else:
                span = line.text[:verb] if opens else ""
            for bold in line.block.bold:
                name = ASIDE.sub("", bold).replace("\u0301", "").strip(" .,")
                if name in span and self.is_name(name):
                    # Part of the name may be the whole name of something else.
                    part = name_key(name) in name_key(term.name)
                    self.alias(term, name, public=not part)
                    if name not in term.aliases and not part:
                        term.aliases.append(name)


def _long_form(short: str, before: str) -> str:
    """The words at the end of `before` that `short` abbreviates (Schwartz and Hearst's rule)."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    before = re.split(r"[,.;:()“”\"]", before)[-1].strip()
    words = before.split()
    for count in range(1, min(len(words), len(letters) + 2) + 1):
        initials = [word[0] for word in re.split("[ -]+", " ".join(words[-count:]).lower()) if word]
        plain = [word[0].lower() for word in words[-count:] if word not in _INNER]
        if letters in (initials, plain) and words[-count] not in _INNER:
            return " ".join(words[-count:])
    lower, at = before.lower(), len(before)
    for index in reversed(range(len(letters))):
        at = lower.rfind(letters[index], 0, at)
        while at > 0 and not index and lower[at - 1] != " ":
            at = lower.rfind(letters[0], 0, at)
        if at < 0:
            return ""
    long = before[at:]
    return long if len(long.split()) <= len(letters) and len(long) > len(short) + 3 else ""
