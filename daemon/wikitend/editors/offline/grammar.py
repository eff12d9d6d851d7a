"""Finds the subject and verb of an English sentence, without a tagger or a parser."""

import re
from itertools import takewhile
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
_TOKEN = re.compile(r"\w+(?:[-–./'’]\w+)*(?:[+#]+|(?<=s)['’])?|[,;:—&]")
_RELATIVES = wordset("that which who whose whom where when")
_COMMANDS = wordset("please let's let see note be never imagine consider think")
_ORDERS = wordset("use run add set check install open click select try call make start get keep")
_HONORIFIC = re.compile(
    r"^(?:(?:Dr|Mrs?|Ms|Prof)\.?|Professor|C[EFT]O|President|Senator|Prime Minister) (?=[A-Z])"
)
_LEGAL_FORM = re.compile(r"(?<=\w)( \w+),? (?:Inc|Corp|Ltd|LLC|GmbH|plc)\.?$")
_USUAL_VERBS = wordset(
    "uses supports needs offers runs makes takes causes gives holds shows converts produces treats "
    "releases turns helps leads builds reports"
)
_RENAMING = wordset("or also known called")
_LONGEST_SUBJECT = 24
_OPENERS = PREPOSITIONS | SUBORDINATORS | wordset("out according together given due prior instead")
_MODIFIERS = wordset("also then only just not still now often always never first itself thus")
_COPULA = re.compile(
    r"(?:(?:is|are|was|were)(?: (?!actually|really|only)\w+ly| now| just)?"
    r"|(?P<explicit>refers? to|(?:is|are|(?:can|may) be)(?: \w+ly)? defined as)) "
    r"(?P<article>(?:an?|the|any|one of(?: the)?) )?"
)
# "X is a good idea" and "X is the result of" have the form of a definition, and define nothing.
_NOT_A_CLASS = wordset(
    "good great bad best better right wrong same bit lot little must case result reason "
    "example key answer solution problem issue challenge matter question subject focus topic "
    "target consequence cause next last concern "
    "component components useful default exception opposite future path way "
    "threat attempt order orders choice option candidate idea thing step start fit success "
    "requirement prerequisite factor"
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
    blanked = without_asides(text)
    tokens = list(_TOKEN.finditer(blanked))
    words = [token[0].lower().replace("’", "'") for token in tokens]
    if " May" in text:  # The month is no auxiliary.
        words = ["june" if t[0] == "May" else word for t, word in zip(tokens, words, strict=True)]
    first = _after_openers(words)
    if first is None or _is_command(words, first, tokens):
        return None
    verb = _finite_verb(words, tokens, first)
    if verb is None or words[first:verb] == ["first"]:
        return None
    stop = verb
    while stop - 1 > first and _is_adverb(words[stop - 1]) and tokens[stop - 1][0].islower():
        stop -= 1
    breaks = [at for at in range(first + 1, stop) if words[at] in ",—"]
    if breaks and (breaks[-1] == stop - 1 or _RENAMING.intersection(words[breaks[0] : stop])):
        stop = breaks[0]  # An apposition, or other names for the same thing.
    elif breaks and first:
        first = breaks[-1] + 1  # The opener was itself a list.
    article = words[first] if words[first] in ARTICLES and stop > first + 1 else ""
    start, end = tokens[first + bool(article)].start(), tokens[stop - 1].end()
    subject = bare_name(" ".join(blanked[start:end].split()))
    return Clause(article, subject, tokens[first].start(), end, tokens[verb].start())


def bare_name(name: str) -> str:
    """Without "Dr." or "Inc.". One word keeps the latter, or Apple Inc. would be a fruit."""
    return _LEGAL_FORM.sub(r"\1", _HONORIFIC.sub("", name)) if " " in name else name


def without_asides(text: str) -> str:
    """Brackets and what they hold become spaces, so that offsets stay."""
    return ASIDE.sub(lambda aside: " " * len(aside[0]), text)


def is_past(text: str, clause: Clause) -> bool:
    verb = text[clause.verb :].partition(" ")[0]
    if verb in AUXILIARIES:
        return verb in ("was", "were", "had", "did", "could")
    return look_up(verb).verb not in ("", verb) and not verb.endswith("s")


def _after_openers(words: list[str]) -> int | None:
    """Skips "In 1966," and "When it rains,"."""
    at = 0
    while at + 1 < len(words):
        word, following = words[at], words[at + 1]
        participle = word.endswith(("ed", "ing")) or word in ("known", "built", "born", "seen")
        if word == "," or (word in _MODIFIERS - {"not", "first"} and following != "about"):
            at += 1
            continue
        if not (
            word in _OPENERS
            or (look_up(word).adverb and following == ",")
            or (_is_adverb(word) and following.endswith("ed") and "," in words[at : at + 9])
            or (participle and following in CLOSED - AUXILIARIES and "," in words[at:])
            or (word == "using" and "," in words[at:])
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


def _is_command(words: list[str], at: int, tokens: list[re.Match[str]]) -> bool:
    """Also true of "Explains how…", which has no subject either."""
    word, following = words[at], words[at + 1]
    if word in AUXILIARIES or word in _COMMANDS or word.partition("'")[0] in PRONOUNS - {word}:
        return True
    entry = look_up(word)
    if not entry.verb or word in CLOSED or not tokens[at][0][1:].islower():
        return False
    if following in AUXILIARIES or following in ("of", ",") or word.endswith(("ed", "ing")):
        return False
    if not (entry.noun or entry.adjective):
        return True
    if tokens[at + 1][0].istitle() and word not in _ORDERS and at + 2 < len(words):
        then = words[at + 2]  # "Grace Hopper wrote", "Project Osprey starts"
        if look_up(then).verb not in ("", then) and not then.endswith("ing"):
            return False
    if word != entry.verb:
        after = look_up(following)
        acts = following in CLOSED or after.verb or after.adverb
        return following in ARTICLES or following == "how" or not acts
    if following in CLOSED - CONJUNCTIONS - {"for"} or following.isdigit():
        return True
    # "Mix flour and water" has the form of "Control planes manage proxies", but for its verb.
    after = look_up(following)
    unlike_a_name = after.adjective or word in _ORDERS or not tokens[at + 1][0].islower()
    return unlike_a_name and not after.verb and not AUXILIARIES.intersection(words[at : at + 6])


def _finite_verb(words: list[str], tokens: list[re.Match[str]], first: int) -> int | None:
    subordinate = 0  # Verbs still owed to relative clauses.
    for at in range(first + 1, min(len(words) - 1, first + _LONGEST_SUBJECT)):
        word = words[at]
        if word in ";:":
            return None
        unmarked = word == "the" and look_up(words[at - 1]).plural and words[at - 1] not in CLOSED
        if word in _RELATIVES or word in ("if", "whether") or unmarked:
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
        return before not in AUXILIARIES and before not in ("to", "and")
    entry = look_up(word)
    if not entry.verb or word in CLOSED or word.endswith("ing"):
        return False
    if back == first and (before in PRONOUNS or before in ("this", "that", "these")):
        return before in PRONOUNS or not entry.noun or after in CLOSED - AUXILIARIES - {"of"}
    if before in CLOSED - _RELATIVES or before.endswith(("'s", "'")) or after in AUXILIARIES:
        return False
    if before == "," and words[first:at].count(",") == 1:
        return False
    plural = look_up(before).plural or ("and" in words[first:at] and after in DETERMINERS)
    if word != entry.verb and not word.endswith("s"):
        # A past tense, unless it is a participle: "the method used in this study is".
        later = AUXILIARIES.intersection(takewhile("and".__ne__, words[at + 1 : at + 9]))
        reduced = after == "by" or (later and after not in DETERMINERS | _RELATIVES)
        return not reduced and not (
            before == "," and (after in ("as", "to") or entry.verb == "call")
        )
    if word == entry.verb:
        # In "The Hermes probe landed" and "A quick fix, or patch, is" it is a noun.
        noun = after.endswith("ed") or after in ("of", ",", "and") or before == ","
        acts = look_up(after).verb not in ("", after) and after.endswith("s")
        noun = noun or (acts and not ARTICLES.isdisjoint(words[at + 2 : at + 3]))
        plain_verb = not entry.noun and not entry.adjective
        surely = plain_verb and words[first] not in ("a", "an") and after != ","
        return surely or (plural and not noun)
    if not entry.noun and not entry.adjective:
        return True
    if after in CLOSED:
        return after not in CONJUNCTIONS | {"of", "which"} and not _verb_follows(words, at + 1)
    following = look_up(after)
    if after == "," or (following.verb and not (following.noun or following.adjective)):
        return False
    # "Tide mills need a pond", but "The mill uses water from a pond".
    then = "".join(words[at + 2 : at + 3])
    acts = following.verb == after and (then in CLOSED - {"of", "and"} or then.isdigit())
    return word in _USUAL_VERBS or not acts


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
    rest = rest[rest[:1] in (["very"], ["most"]) :]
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
        return ""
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
