"""Finds the subject and verb of an English sentence, without a tagger or a parser."""

import re
from typing import NamedTuple

from wikitend.editors.offline.lexicon import (
    ARTICLES,
    AUXILIARIES,
    CLOSED,
    CONJUNCTIONS,
    DETERMINERS,
    PREPOSITIONS,
    PRONOUNS,
    SUBORDINATORS,
    look_up,
    wordset,
)

ASIDE = re.compile(r"\s?[(（](?:[^()（）]|[(（][^()（）]*[)）])*[)）]")
_TOKEN = re.compile(r"\w+(?:[-–./'’]\w+)*[+#]*|[,;:—&]")
_RELATIVES = wordset("that which who whose whom where when")
_LONGEST_SUBJECT = 24
_OPENERS = PREPOSITIONS | SUBORDINATORS | wordset("according together given due prior instead")
_MODIFIERS = wordset("also then only just not still now often always never first itself thus")
_COPULA = re.compile(
    r"(?:(?:is|are|was|were)(?: \w+ly| now| just)?"
    r"|(?P<explicit>refers? to|denotes?|(?:is|are|(?:can|may) be)(?: \w+ly)? defined as)) "
    r"(?P<article>(?:an?|the|any|one of(?: the)?) )?"
)
# "X is a good idea" and "X is the result of" have the form of a definition, and define nothing.
_NOT_A_CLASS = wordset(
    "good great bad best better right wrong same only bit lot little must case result reason "
    "example key answer solution problem issue challenge matter question subject focus topic "
    "target consequence cause first second next last default exception opposite future path way "
    "choice option candidate idea thing step start fit success requirement prerequisite factor"
)


class Clause(NamedTuple):
    """The main clause. `subject` has no article, aside or apposition."""

    article: str
    subject: str
    start: int  # Of the article, or else the subject.
    end: int
    verb: int  # Where the predicate starts.


def main_clause(text: str) -> Clause | None:
    """None for a command, a heading or any other fragment."""
    blanked = ASIDE.sub(lambda aside: " " * len(aside[0]), text) if "(" in text else text
    tokens = list(_TOKEN.finditer(blanked))
    words = [token[0].lower().replace("’", "'") for token in tokens]
    first = _after_openers(words)
    if first is None or _is_command(words, first, tokens[first][0]):
        return None
    verb = _finite_verb(words, tokens, first)
    if verb is None:
        return None
    article = words[first] if words[first] in ARTICLES and verb > first + 1 else ""
    head = first + bool(article)
    last = next((at for at in range(head + 1, verb) if words[at] in ",;:—"), verb) - 1
    while last > head and _is_adverb(words[last]) and tokens[last][0].islower():
        last -= 1
    start, end = tokens[head].start(), tokens[last].end()
    subject = " ".join(blanked[start:end].split())
    return Clause(article, subject, tokens[first].start(), end, tokens[verb].start())


def _after_openers(words: list[str]) -> int | None:
    """Skips "In 1966," and "When it rains,"."""
    at = 0
    while at + 1 < len(words):
        word, following = words[at], words[at + 1]
        participle = word.endswith(("ed", "ing")) or word in ("known", "built", "born", "seen")
        if not (
            word in _OPENERS
            or (_is_adverb(word) and (following == "," or following.endswith("ed")))
            or (participle and following in CLOSED - AUXILIARIES and "," in words[at:])
        ):
            return at
        if "," not in words[at:]:
            # "In 1966 the barrage opened."
            return at + 2 if following.isdigit() and at + 3 < len(words) else None
        at = words.index(",", at) + 1
        while at < len(words) and (words[at] in CONJUNCTIONS | {","} or words[at].isdigit()):
            if "," not in words[at : at + 6]:
                break
            at = words.index(",", at) + 1
    return None


def _is_adverb(word: str) -> bool:
    entry = look_up(word)
    return word in _MODIFIERS or (entry.adverb and not entry.noun and not entry.adjective)


def _is_command(words: list[str], at: int, spelled: str) -> bool:
    word, following = words[at], words[at + 1]
    if word in AUXILIARIES or word in ("please", "let's", "let", "see", "note", "be", "never"):
        return True
    entry = look_up(word)
    if entry.verb != word or word in CLOSED or not spelled[1:].islower():
        return False
    if following in AUXILIARIES or following in ("of", ","):
        return False
    return not (entry.noun or entry.adjective) or following in CLOSED - CONJUNCTIONS - {"for"}


def _finite_verb(words: list[str], tokens: list[re.Match[str]], first: int) -> int | None:
    subordinate = 0  # Verbs still owed to relative clauses.
    for at in range(first + 1, min(len(words) - 1, first + _LONGEST_SUBJECT)):
        word = words[at]
        if word in ";:":
            return None
        if word in _RELATIVES:
            subordinate += 1
        elif tokens[at][0].islower() and _is_finite(words, at, first):
            if not subordinate:
                return at
            subordinate -= 1
    return None


def _is_finite(words: list[str], at: int, first: int) -> bool:
    word, after = words[at], words[at + 1]
    back = at - 1
    while back > first and _is_adverb(words[back]):
        back -= 1
    before = words[back]
    if word in AUXILIARIES:
        return before not in AUXILIARIES and before != "to"
    entry = look_up(word)
    if not entry.verb or word in CLOSED or word.endswith("ing"):
        return False
    if back == first and (before in PRONOUNS or before in ("this", "that", "these")):
        return before in PRONOUNS or not entry.noun or after in CLOSED - AUXILIARIES - {"of"}
    if before in CLOSED - _RELATIVES or before.endswith("'s") or after in AUXILIARIES:
        return False
    plural = look_up(before).plural or "and" in words[first:at]
    if word != entry.verb and not word.endswith("s"):
        # A past tense, unless it is a participle: "the method used in this study is".
        later = AUXILIARIES.intersection(words[at + 1 : at + 9])
        reduced = after == "by" or (later and after not in DETERMINERS | _RELATIVES)
        return not reduced and not (before == "," and (after == "as" or entry.verb == "call"))
    if not entry.noun and not entry.adjective:
        return True
    if word == entry.verb:
        return plural and after not in ("of", ",", "and") and before != ","
    if after in CLOSED:
        return after not in CONJUNCTIONS | {"of", "which"} and not _verb_follows(words, at + 1)
    following = look_up(after)
    return after != "," and not (following.verb and not (following.noun or following.adjective))


def _verb_follows(words: list[str], at: int) -> bool:
    """In "the routing rules in a mesh are", "rules" is no verb."""
    for word in words[at : at + 6] if words[at] in PREPOSITIONS else ():
        if word in AUXILIARIES:
            return True
        if word in _RELATIVES or word in CONJUNCTIONS or word == ",":
            break
    return False


def class_named(predicate: str, past: bool) -> str:
    """What a defining predicate calls its subject: "genus" in "is a small genus of trees"."""
    copula = _COPULA.match(predicate := ASIDE.sub("", predicate))
    if not copula or (predicate.startswith("w") and not past):
        return ""
    phrase: list[str] = []
    rest = _TOKEN.findall(predicate[copula.end() :].lower())
    for word in rest:
        modifies = not phrase or phrase[-1] in (",", "and") or look_up(phrase[-1]).adjective
        verbal = look_up(word).verb and word.endswith(("ed", "ing", "wn", "lt", "de", "nd"))
        if word in (",", "and") and (modifies or "-" in phrase[-1] or phrase[-1].endswith("ed")):
            phrase.append(word)
        elif word in CLOSED or word in ",;:—" or (verbal and not modifies and _ends(word, rest)):
            break
        else:
            phrase.append(word)
    while phrase and phrase[-1] in (",", "and"):
        phrase.pop()
    if copula["explicit"]:
        return phrase[-1] if phrase else "term"
    if not phrase or phrase[0] in _NOT_A_CLASS or phrase[-1] in _NOT_A_CLASS:
        return "" if rest[:1] != ["most"] or not copula["article"] else "term"
    head, opening = look_up(phrase[-1]), look_up(phrase[0])
    if copula["article"]:
        return phrase[-1]
    # Without an article only a plural will do: "are small proteins", not "are used widely".
    verbal = opening.verb not in ("", phrase[0]) and not opening.plural
    return phrase[-1] if head.plural and not verbal and predicate.startswith("are") else ""


def _ends(word: str, rest: list[str]) -> bool:
    """Whether a participle opens a clause, as in "a bus designed for"."""
    following = rest[rest.index(word) + 1 :][:1]
    return look_up(word).verb != word and (not following or following[0] in CLOSED)
