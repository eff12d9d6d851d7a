"""Picks a source's best passages: those that give its gist, and those about one topic."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from wikitend.core.document import Document
from wikitend.core.key_term import KeyTerm
from wikitend.text.key_terms import CENTRAL_TERMS, Analysis
from wikitend.text.language import length_in_letters, lexicon_named
from wikitend.text.passages import NUMBERED, SHORT_SOURCE, USELESS, passages_of

_MOST_PASSAGES = 60
_LONGEST_RUN, _LONGEST_PROSE_RUN = 24, 8
_SHORT_LIST = 4000  # Letters. Nearly all of a recipe or checklist of that size is kept.
_MOST_LETTERS, _DEAREST_UNIT, _THIN = 6000, 600, 130  # Of a gist, and of one pick in it.
_IDLE = -0.65  # The worth of mere talk.
_TURN_COSTS = 0.6  # For each passage that its section has been given already.


class Selection:
    """Chooses among one source's passages, which are given by their positions."""

    def __init__(self, document: Document, analysis: Analysis) -> None:
        self._document = document
        self.language = lexicon_named(analysis.language)
        self.passages = analysis.passages or passages_of(document, self.language)
        self._has_sections = any(passage.section for passage in self.passages)
        self._runs: dict[int | None, list[int]] = defaultdict(list)
        for at, passage in enumerate(self.passages):
            self._runs[passage.run].append(at)
        central: dict[int, float] = defaultdict(float)  # For holding what the source dwells on.
        for term in analysis.terms[:CENTRAL_TERMS]:
            for at in term.named_in:
                central[at] += 0.5 / (1 + term.rank / 5)
        self._worth = [p.worth + min(1.2, central[at]) for at, p in enumerate(self.passages)]

    @cached_property
    def gist(self) -> list[int]:
        """The passages that tell most, from every section, with each procedure whole."""
        passages, size = self.passages, length_in_letters(self._document.text)
        is_list = sum(passage.run is not None for passage in passages) * 2 > len(passages)
        if self._document.form == "note":  # Someone wrote these few words down on purpose.
            return list(range(min(len(passages), _MOST_PASSAGES)))
        if size < (_SHORT_LIST if is_list else SHORT_SOURCE):
            kept = (
                at
                for at, p in enumerate(passages)
                if p.worth > (_IDLE if p.run is None else USELESS)
            )
            return [*kept][:_MOST_PASSAGES]
        budget = min(_MOST_LETTERS, SHORT_SOURCE + size // 4)
        chosen: set[int] = set()
        met: set[str] = set()
        for unit in self._best_first():
            section = passages[unit[0]].section  # Numbered ones must leave no gap either.
            is_procedure = self._is_procedure(unit) or (
                NUMBERED.match(section) and section not in met
            )
            met.add(section)
            unit = [at for at in self._filled_out(unit) if at not in chosen]
            if (budget > 0 or is_procedure) and len(chosen) + len(unit) <= _MOST_PASSAGES:
                chosen.update(unit)
                letters = sum(length_in_letters(passages[at].text) for at in unit)
                budget -= min(letters, _DEAREST_UNIT)
        return sorted(chosen)

    def _best_first(self) -> list[list[int]]:
        """Ranks single passages, and lists and tables as wholes. The sections take turns."""
        passages, runs = self.passages, dict(self._runs)
        units = [[at] for at in runs.pop(None, ()) if not passages[at].leans]
        for run in runs.values():
            is_whole = len(run) <= (_MOST_PASSAGES if self._is_procedure(run) else _LONGEST_RUN)
            units += [run] if is_whole else [[at] for at in run if passages[at].stands]
        turns: Counter[str] = Counter()
        ranked = []
        for score, unit in sorted(((self._score(unit), unit) for unit in units), key=_by_score):
            if score > 0:
                section = passages[unit[0]].section
                ranked.append(
                    (score - _TURN_COSTS * min(turns[section], 3) * self._has_sections, unit)
                )
                turns[section] += 1
        return [unit for _, unit in sorted(ranked, key=_by_score)]

    def _score(self, unit: Sequence[int]) -> float:
        members = [self.passages[at] for at in unit]
        first = members[0]
        score = sum(self._worth[at] for at in unit) / len(unit)
        if first.run is None:
            score -= not (first.stands or first.is_code or first.instructs)
            if not self._has_sections:  # News opens with the story in brief.
                return score + 1.4 * (unit[0] == 0)
            return score + 0.4 * (first.opens and bool(first.section))
        # A list of bare words with nothing to introduce it is a menu, or a sales pitch.
        is_bare = not first.context and not any(each.stands or each.worth > 0 for each in members)
        return score + (1.5 if self._is_procedure(unit) else 0.6 * (len(unit) > 1)) - 2 * is_bare

    def _is_procedure(self, unit: Iterable[int]) -> bool:
        return any(self.passages[at].form == "step" for at in unit)

    def _filled_out(self, unit: list[int]) -> list[int]:
        """Adds what follows a short passage, the rest of its instructions, and a list after it."""
        passages, first = self.passages, unit[0]
        end, size = first + 1, length_in_letters(passages[first].text)
        while passages[first].run is None and end < min(len(passages), first + _LONGEST_PROSE_RUN):
            following = passages[end]
            instructs = following.instructs and passages[end - 1].instructs
            is_apart = following.opens or following.run is not None or following.worth <= _IDLE
            if is_apart or not (instructs or (size < _THIN and self._has_sections)):
                break
            end, size = end + 1, size + length_in_letters(following.text)
        run = passages[end].run if end < len(passages) and not passages[end].opens else None
        listed = self._runs[run] if run is not None and passages[first].run is None else []
        is_worth_it = 0 < len(listed) <= _LONGEST_RUN and self._score(listed) > 0
        return [*unit, *range(first + 1, end), *(listed if is_worth_it else ())]

    def about(self, term: KeyTerm) -> list[int]:
        """Returns the passages about a term in its two best sections, best first."""
        best = sorted(term.about, key=lambda at: -term.about[at] - self._worth[at])
        sections = [*dict.fromkeys(self.passages[at].section for at in best)][:2]
        return [at for at in best if self.passages[at].section in sections]

    def best(self, positions: Iterable[int], least: float = -1) -> list[int]:
        """Returns those of the passages that can stand alone, best first."""
        fit = (
            at for at in positions if self.passages[at].stands and self.passages[at].worth > least
        )
        return sorted(fit, key=lambda at: -self._worth[at])

    def naming(self, name: str) -> list[int]:
        """Returns all the passages that hold a name, also one that the source does not dwell on."""
        key = f" {self.language.key(name)} "
        return [at for at, p in enumerate(self.passages) if key in f" {self.language.key(p.text)} "]

    def is_all_about(self, subject: KeyTerm) -> bool:
        """Tells a guide to a thing from a report that is only partly about whom it headlines."""
        in_title, least = subject.share_of_title, 0.5  # Of the passages, for naming it.
        if in_title is not None and (in_title >= 0.5 or not subject.is_name):
            return True
        if in_title is not None and self._has_sections:
            least = 0.15 if sum(passage.form == "step" for passage in self.passages) > 2 else 0.25
        prose = {at for at, passage in enumerate(self.passages) if passage.stands}
        return len(self.passages) < 4 or len(prose & {*subject.named_in}) >= least * len(prose)


def _by_score(scored: tuple[float, list[int]]) -> float:
    return -scored[0]
