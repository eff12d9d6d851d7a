"""Finds where a source has each of its terms, and which passages are about it or define it.

A passage is about a term that is its sentence's theme, its label or its heading. One that only
holds the word is not.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from wikitend.text.language import Lexicon, Words, length_in_words, spaced_words
from wikitend.text.passages import Passage
from wikitend.text.phrases import SENTENCE_ENDS, TITLE_PARTS, SourceWords, Span, without_padding
from wikitend.text.sentences import is_finished

_THEME_WITHIN = 9  # Words from the start of its sentence.
_OPENING = 3  # So many passages open a source, or are about the term that heads their section.
_COMMAS = frozenset(",，、")
_ASIDE = re.compile(r" (?:[(（][^)）]*[)）] )?(?:, [^,.]{3,90} , )?")


class Occurrences(Struct, eq=False):
    """Where one source has a term. The other fields are those of `KeyTerm`."""

    spans: list[Span] = []  # In the list of all words.
    as_name: int = 0  # How many of them are written as a name.
    about: dict[int, float] = {}
    is_marked: bool = False
    definition: int | None = None
    introduction: int | None = None
    short_names: dict[str, str] = {}

    @property
    def is_name(self) -> bool:
        return self.as_name * 2 > len(self.spans)

    def spelling(self, prose: SourceWords) -> Words:
        """Picks the commonest spelling; one in lower case, unless the term is mostly a name."""
        spans = [span for span in self.spans if prose.term_key(span) not in self.short_names]
        seen = Counter(tuple(prose.words[start:end]) for start, end in spans)
        as_subject: Counter[str] = Counter()
        for start, end in spans if prose.language.has_cases else ():
            # The basic case opens sentences, and seldom follows a preposition or a noun.
            as_subject["".join(prose.words[start:end]).lower()] += prose.words[start - 1] in ".|,—"

        def merit(words: Words) -> tuple[int, ...]:
            joined, suits = "".join(words), self.is_name != words[-1].islower()
            shortness = -len(joined) * prose.language.has_cases
            return as_subject[joined.lower()], shortness, suits, seen[tuple(words)], -len(joined)

        return max(seen, key=merit)


class TermIndex:
    """The occurrences of all of one source's terms, by their keys."""

    def __init__(self, title: str, passages: Sequence[Passage], language: Lexicon) -> None:
        self._passages, self._language = passages, language
        self.prose = prose = SourceWords(passages, language)
        self.found: dict[str, Occurrences] = defaultdict(Occurrences)
        self.headings = {  # The terms that each heading names, with their words' keys.
            section: {
                language.term_key(words): language.key(words)
                for part in TITLE_PARTS.split(section)
                if (words := without_padding(language.words(part), language))
            }
            for section in {passage.section for passage in passages}
        }
        phrases = [(span, " ".join(prose.keys[slice(*span)])) for span in prose.phrases()]
        self.whole_phrases = Counter(key for _, key in phrases)
        for span, as_name, is_theme in self._terms(phrases, f" {language.key(title)} "):
            self._note(span, as_name, is_theme)
        self._credit_headings_and_labels()

    def _terms(
        self, phrases: list[tuple[Span, str]], title: str
    ) -> Iterator[tuple[Span, bool, bool]]:
        """Yields the phrases that recur and then the names, each with whether it is a theme."""
        prose, language, names = self.prose, self._language, dict(self.prose.names())
        known = {key for key, count in self.whole_phrases.items() if count > 1}
        known.update(key for terms in self.headings.values() for key in terms.values())
        heads = {key.partition(" ")[0] for key in known}
        named = {at for start, end in names.items() for at in range(start, end)}
        themes = set()  # By where a name starts.
        for (start, end), key in phrases:
            is_first = self._opens_sentence(start, end)
            is_titled = end - start > 1 and f" {key} " in title
            # With a name in it, a phrase is a term of its own unless it is like "the YAML file".
            is_named_after = is_first and names.get(start) == end - 1  # "The Orvane barrage".
            is_whole = (
                is_titled
                or key in known
                or (is_named_after and not prose.words[end - 1].endswith("s"))
            )
            is_own = is_titled or (is_whole and not language.is_general(prose.keys[end - 1]))
            # A capital that opens a sentence hides the start of "Tidal Range is".
            is_hidden = is_first and start not in named and prose.words[end] in language.being
            if is_hidden and end - start == 2 and prose.words[start].istitle():
                is_whole = is_own = prose.words[start].lower() not in language.titles
            if named.isdisjoint(range(start, end)) or (
                is_own and (is_hidden or end - 1 not in named)
            ):
                spans = [(start, end)] if is_whole else self._known_within(start, end, known, heads)
                for span in spans or [(start, end)] * (is_first and end - start < 4):
                    yield span, False, is_first and self._is_head(span, start, end)
            for at in range(start, end) if is_first else ():
                if at in names and self._is_head((at, names[at]), start, end):
                    themes.add(at)
        yield from ((span, True, span[0] in themes) for span in names.items())

    def _known_within(self, start: int, end: int, known: set[str], heads: set[str]) -> list[Span]:
        keys, spans = self.prose.keys, []
        while start < end:
            may_open = keys[start].partition(" ")[0] in heads
            for at in range(min(end, start + 8), start, -1) if may_open else ():
                if " ".join(keys[start:at]) in known:
                    spans.append((start, at))
                    start = at - 1
                    break
            start += 1
        return spans

    def _opens_sentence(self, start: int, end: int) -> bool:
        """Tells whether only stop words, verbs and general words, or a clause, precede a phrase."""
        words, language = self.prose.words, self._language
        if words[start - 1] in _COMMAS and words[end] in language.being:
            return True
        at = start - 1
        while words[at] not in SENTENCE_ENDS:  # The list of words opens with one.
            if not language.is_slight(words[at]) or start - (at := at - 1) >= _THEME_WITHIN:
                return False
        return True

    def _is_head(self, span: Span, start: int, end: int) -> bool:
        """Tells whether a term is what its phrase is about, as "Keld" in "Keld mayor" is not."""
        words, language = self.prose.words, self._language
        if words[span[1]] in _COMMAS and not _COMMAS.isdisjoint(words[span[1] + 1 : span[1] + 4]):
            return False  # It is one of a list.
        if not language.verbs:  # Then the phrase may run on into its verb.
            return length_in_words(words[start : span[0]]) <= 1
        # One more word may be a verb that is on no list.
        is_slight = language.is_general(self.prose.keys[end - 1]) or words[end - 1].endswith("s")
        return span[1] >= end - is_slight

    def _note(self, span: Span, as_name: bool, is_theme: bool) -> None:
        prose = self.prose
        found, at = self.found[prose.term_key(span)], prose.passage_at(span[0])
        is_repeated = bool(found.spans) and prose.passage_at(found.spans[-1][0]) == at
        found.spans.append(span)
        found.as_name += as_name
        if is_theme or is_repeated:
            found.about[at] = min(1.5, found.about.get(at, 0) + (1 if is_theme else 0.6))
        if is_theme and found.definition is None:
            self._note_definition(found, span, at)

    def _note_definition(self, found: Occurrences, span: Span, at: int) -> None:
        words, language, passage = self.prose.words, self._language, self._passages[at]
        before = words[span[0] - 1 - (words[span[0] - 1].lower() in language.determiners)]
        if before not in "|," or passage.context:
            return
        is_fit = passage.form == "sentence" and passage.stands and passage.worth >= -0.6
        if not is_fit or self.prose.passage_at(span[0] - 12) == at:  # Not in its first sentence.
            return
        after = _ASIDE.sub(" ", spaced_words(" ".join(words[span[1] : span[1] + 30])), 1)
        is_headed = passage.opens and self.prose.term_key(span) in self.headings[passage.section]
        if verb := language.defining.match(after) or language.classing.match(after):
            rest = after[verb.end() :].partition("|")[0].split()
            if len(rest) > 2 + bool(at) and language.praise.isdisjoint(rest[:3]):
                found.definition = at
        elif found.introduction is None and (at < _OPENING or is_headed):
            word, following, *_ = *after.split(), "", ""
            is_verb = language.is_break(following) or following.endswith(("ing", "ed", "ly"))
            is_state = word in language.being and not (is_verb or following in language.praise)
            is_glossed = word in ":：—–" and following in language.determiners
            if is_state or is_glossed or word in language.doing:
                found.introduction = at

    def _credit_headings_and_labels(self) -> None:
        """Takes a passage to be about its label or heading, if the text uses those words too."""
        below, labels = 0, Counter(passage.label for passage in self._passages)
        for at, passage in enumerate(self._passages):
            below = 0 if passage.opens else below + 1
            keys = dict.fromkeys(self.headings[passage.section] if below < _OPENING else (), 1.0)
            is_byline = (
                at < 2 * _OPENING and passage.form != "row" and not is_finished(passage.text)
            )
            if passage.label and (labels[passage.label] > 2 or is_byline):  # It names a field.
                self.found.get(self._language.term_key(passage.label), Occurrences()).about.pop(
                    at, 0
                )
            elif passage.label and len(passage.text) > len(passage.label) + 25:
                keys[self._language.term_key(passage.label)] = 1.5
            for key, credit in keys.items():
                if found := self.found.get(key):
                    found.about[at] = found.about.get(at, 0) + credit
                    found.is_marked = True
