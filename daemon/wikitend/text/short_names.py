"""Makes one term of a name and the acronym or surname by which a source also calls it."""

import re
from collections import defaultdict

from wikitend.text.language import spelled
from wikitend.text.occurrences import TermIndex
from wikitend.text.phrases import SourceWords, Span, could_be_topic


def fold_acronyms(index: TermIndex) -> None:
    """Joins "LLMs" to the phrase that it follows in brackets, or else to one with its initials."""
    prose, initials = index.prose, defaultdict(list)
    for key, found in index.found.items():
        start, end = found.spans[0]
        if 2 < end - start < 7 and (found.as_name or len(found.spans) > 1):
            initials["".join(word[0] for word in prose.words[start:end]).upper()].append(key)
    for key, short in list(index.found.items()):
        if (
            short.as_name
            and len(key) < 8
            and sum(map(str.isupper, prose.words[short.spans[0][0]])) > 1
        ):
            longs = initials[key]
            if span := next(
                filter(None, (_spelled_out(each, prose) for each in short.spans)), None
            ):
                longs = [prose.term_key(span)]
                index.found[longs[0]].spans.append(span)
            if len(longs) == 1 and longs[0] != key and longs[0] in index.found:
                index.found[longs[0]].is_marked = True
                _fold(index, longs[0], key)


def _spelled_out(acronym: Span, prose: SourceWords) -> Span | None:
    """Finds the words before a bracket that hold its letters, after Schwartz and Hearst (2003)."""
    words, bracket = prose.words, acronym[0] - 1
    if words[bracket] not in "(（" or words[acronym[1]] not in ")）":
        return None
    letters = re.sub(r"\W|s$", "", words[acronym[0]]).lower()
    for start in range(bracket - 1, max(bracket - len(letters) - 3, 0), -1):
        long = words[start:bracket]
        is_sure = len(letters) > 2 or len(letters) == len(long)  # Two letters are found anywhere.
        if is_sure and re.match(".*?".join(letters), " ".join(long).lower()):
            return (start, bracket) if could_be_topic(long, prose.language) else None
    return None


def fold_surnames(index: TermIndex) -> None:
    """Takes "Yarrow" for Ida Yarrow where she is named first, and no other Yarrow is."""
    prose, terms, longer = index.prose, index.found, defaultdict(list)
    for key, found in terms.items():
        start, end = found.spans[0]
        is_full = found.is_name and 1 < end - start <= 3 and "of" not in prose.words[start:end]
        if is_full and not (found.short_names or prose.language.is_general(prose.keys[start])):
            # "Opens Keld Harbour" may be a verb and a name, if it only once starts a sentence.
            is_sure = len(found.spans) > 1 or prose.words[start - 1].isalpha() or end - start < 3
            for at in range(start + 2 - is_sure, end):
                longer[prose.term_key((at, end))].append(key)
    for key, longs in sorted(longer.items(), key=lambda pair: len(pair[0])):
        short, longs = terms.get(key), [long for long in longs if long in terms]
        if not (short and longs and short.is_name) or key.isupper():
            continue
        if len(longs) > 1 or spelled(short.spelling(prose)).lower() in prose.vocabulary:
            if len(short.spans) < 2 * sum(len(terms[long].spans) for long in longs):
                del terms[key]
        elif terms[longs[0]].spans[0] < short.spans[0]:
            _fold(index, longs[0], key)


def _fold(index: TermIndex, long_key: str, short_key: str) -> None:
    long, short = index.found[long_key], index.found.pop(short_key)
    long.short_names |= {short_key: spelled(short.spelling(index.prose)), **short.short_names}
    long.as_name += len(short.spans) * long.is_name
    long.spans = long.spans + short.spans
    long.about = short.about | long.about
    long.is_marked |= short.is_marked
    long.definition = short.definition if long.definition is None else long.definition
    long.introduction = short.introduction if long.introduction is None else long.introduction
