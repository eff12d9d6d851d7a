"""Lays out the claims on a topic page that no prose covers.

Without an article that is the whole page. It opens with a definition, or with what code knows. A
model's claims follow by subject. Passages follow source by source, since a sentence that was not
reworded makes sense only under its source's title, date and heading.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Container, Sequence
from statistics import mode

from wikitend.core import kinds
from wikitend.core.claim import Statement
from wikitend.core.document import cells_in
from wikitend.core.wording import shortened
from wikitend.markdown.blocks import new_address, words
from wikitend.markdown.inert import code_block, inert
from wikitend.markdown.splice import Wanted
from wikitend.markdown.syntax import table_row
from wikitend.pages.citations import Citing
from wikitend.pages.claim_block import shown
from wikitend.pages.facts import Dossier, Fact
from wikitend.pages.language import Language
from wikitend.text.names import name_key

KEY_FACTS, MORE_FACTS, TIMELINE = "Key facts", "More facts", "Timeline"
SOURCE = "Source"
OPENING = new_address(kinds.LEAD)  # Also stands for any lead, among the blocks that were deleted.
MOST_SECTIONS = 8
FEWEST_IN_TIMELINE = 3
LONGEST_TITLE = 80


class DossierLayout:
    """Makes the blocks for facts. `headed` gives the headings that a section's name stands for."""

    def __init__(
        self,
        title: str,
        citing: Citing,
        language: Language,
        headed: Callable[[str], tuple[str, ...]],
        taken: Container[str],
    ) -> None:
        self._title = title
        self._citing = citing
        self._language = language
        self._headed = headed
        self._taken = taken  # The addresses of blocks that the user has made theirs.

    def lead(
        self, definition: Fact | None, dossier: Dossier, related: Sequence[str]
    ) -> list[Wanted]:
        """Returns the opening: a definition, or else how many sources speak of the topic.

        `related` holds the titles of the pages whose topics come up with this one most.
        """
        if definition:
            return [self._single(definition, (), kinds.LEAD)]
        sources = {said.source: said.statements[0] for said in dossier.speaking}
        if len(sources) < 2:
            return []
        years = sorted({said.published[:4] for said in sources.values()} - {""})
        years = [] if dossier.sources_left_out else years
        say, count = self._language.say, dossier.source_count
        if len(years) > 1:
            words = say(
                "In {count} sources, {first} to {last}.",
                count=count,
                first=years[0],
                last=years[-1],
            )
        elif years:
            words = say("In {count} sources, {first}.", count=count, first=years[0])
        else:
            words = say("In {count} sources.", count=count)
        if related:
            words += " " + say("Mostly with {topics}.", topics=", ".join(related[:3]))
        return [Wanted(OPENING, inert(words), bullet=False)]

    def sections(self, facts: Sequence[Fact]) -> list[Wanted]:
        ordered = _in_reading_order(facts)
        worded = self._sections([fact for fact in ordered if not fact.statement.is_passage])
        placed = [(self._headed(name), listed) for name, listed in worded.items()]
        placed += self._by_source([fact for fact in ordered if fact.statement.is_passage])
        return [block for headings, listed in placed for block in self._blocks(listed, headings)]

    def _by_source(self, facts: Sequence[Fact]) -> list[tuple[tuple[str, ...], list[Fact]]]:
        """Sources on the topic come first, then tables that join others' rows, then the others."""
        tables: dict[str, list[Fact]] = defaultdict(list)
        for fact in facts:
            if fact.claim.form == "row" and fact.claim.context and not fact.main:
                tables[words(fact.claim.context).casefold()].append(fact)
        joined = [rows for rows in tables.values() if len({r.statement.path for r in rows}) > 1]
        in_tables = {id(row) for rows in joined for row in rows}
        sources: dict[str, list[Fact]] = defaultdict(list)
        for fact in facts:
            if id(fact) not in in_tables:
                sources[fact.statement.path].append(fact)
        main = _news_by_date([listed for listed in sources.values() if listed[0].main])
        others = _news_by_date([listed for listed in sources.values() if not listed[0].main])
        return [
            *(section for listed in main for section in self._of_source(listed)),
            *((self._headed(self._over_table(rows)), rows) for rows in joined),
            *(section for listed in others for section in self._of_source(listed)),
        ]

    def _of_source(self, facts: Sequence[Fact]) -> list[tuple[tuple[str, ...], list[Fact]]]:
        above = self._headed(source_heading(facts[0].statement))
        needless = {"", name_key(self._title), name_key(facts[0].statement.title)}
        sections: dict[tuple[str, ...], list[Fact]] = {above: []}
        for fact in facts:
            section = fact.claim.section
            own = () if name_key(section) in needless else (subheading(above[-1], section),)
            sections.setdefault((*above, *own), []).append(fact)
        return list(sections.items())

    def _over_table(self, rows: Sequence[Fact]) -> str:
        return mode(row.claim.section for row in rows) or self._language.say(KEY_FACTS)

    def more_facts(self, facts: Sequence[Fact]) -> list[Wanted]:
        headings = self._headed(self._language.say(MORE_FACTS))
        return self._blocks(_in_reading_order(facts), headings, marks_each=True)

    def _sections(self, facts: Sequence[Fact]) -> dict[str, list[Fact]]:
        key_facts, timeline, more = map(self._language.say, (KEY_FACTS, TIMELINE, MORE_FACTS))
        sizes = Counter(name_key(fact.claim.section) for fact in facts)
        spellings = {name_key(name): key_facts for name in ("", key_facts, self._title)}
        sections: dict[str, list[Fact]] = {key_facts: []}
        dated, lone = [], []
        for fact in facts:
            key = name_key(fact.claim.section)
            if fact.claim.date and not key:
                dated.append(fact)
            elif key not in spellings and len(sizes) > MOST_SECTIONS and sizes[key] == 1:
                lone.append(fact)
            else:
                name = spellings.setdefault(key, fact.claim.section)
                sections.setdefault(name, []).append(fact)
        dated.sort(key=lambda fact: fact.claim.date)
        name = timeline if len(dated) >= FEWEST_IN_TIMELINE else key_facts
        sections.setdefault(name, []).extend(dated)
        sections.setdefault(more, []).extend(lone)
        return sections

    def _blocks(
        self, facts: Sequence[Fact], headings: tuple[str, ...], marks_each: bool = False
    ) -> list[Wanted]:
        """Rows with one header make a table, and items a list, with what stands under each."""
        groups: dict[tuple[str, ...], list[tuple[int, Fact]]] = {}
        items: dict[tuple[str, str], tuple[tuple[str, ...], int]] = {}  # Their groups and depths.
        for fact in facts:
            claim, path = fact.claim, fact.statement.path
            key, above = items.get((path, claim.context), (_group_key(fact), -1))
            if claim.form in ("row", "formula"):
                key, above = _group_key(fact), -1
            groups.setdefault(key, []).append((above + 1, fact))
            if claim.form in ("step", "sentence"):
                items[path, claim.text] = key, above + 1
        return [
            self._group(key, listed, headings, marks_each)
            if len(listed) > 1 or listed[0][1].claim.form == "row"
            else self._single(listed[0][1], headings, kinds.FACT)
            for key, listed in groups.items()
        ]

    def _single(self, fact: Fact, headings: tuple[str, ...], kind: str) -> Wanted:
        address = fact.addresses(kind)[0]
        body = shown(fact.claim, self._citing.fact(fact.witnesses, fact.rivals))
        also = tuple(other for other in fact.addresses() if other != address)
        return Wanted(address, body, headings, bullet=kind == kinds.FACT, also=also)

    def _group(
        self,
        key: tuple[str, ...],
        listed: Sequence[tuple[int, Fact]],
        headings: tuple[str, ...],
        marks_each: bool,
    ) -> Wanted:
        """Makes one table or list. What comes from one place in a source is cited once, last."""
        facts = [fact for _, fact in listed]
        sources = {fact.statement.path for fact in facts}
        last = {fact.run: fact for fact in facts if fact.statement.is_passage}

        def needs_mark(fact: Fact) -> bool:
            is_special = fact.rivals or fact.witnesses[1:] or fact.statement.corrected
            is_last = not fact.run or last.get(fact.run, fact) is fact
            return bool(marks_each or len(sources) > 1 or is_special or is_last)

        marks = [self._citing.fact(f.witnesses, f.rivals) if needs_mark(f) else "" for f in facts]
        if facts[0].claim.form == "row":
            header, rows = facts[0].claim.context, [fact.claim.text for fact in facts]
            if len(sources) > 1:  # Say whose each row is.
                header = f"{self._language.say(SOURCE)} | {header}"
                titles = (source_heading(fact.statement).replace("|", "/") for fact in facts)
                rows = [f"{title} | {row}" for title, row in zip(titles, rows, strict=True)]
            lines = _table(header, list(zip(rows, marks, strict=True)))
        else:
            lines = _list(listed, marks)
        addresses = (new_address(kinds.GROUP, *headings, *key, str(n)) for n in range(100))
        address = next(address for address in addresses if address not in self._taken)
        return Wanted(address, "\n".join(lines), headings)


def _list(listed: Sequence[tuple[int, Fact]], marks: Sequence[str]) -> list[str]:
    first = listed[0][1]
    lines = [inert(first.claim.context)] if first.claim.context else []
    numbers: Counter[tuple[str, ...]] = Counter()
    item = 0
    for (depth, fact), mark in zip(listed, marks, strict=True):
        claim, indent = fact.claim, "    " * depth
        if claim.form == "code":
            lines[item] += mark  # It stands under the item that leads in to it.
            lines += [indent + line for line in code_block(claim.text, claim.language).split("\n")]
            continue
        numbers[fact.run] += 1
        # Only a source's main subject has all of its steps, and so their numbers.
        marker = f"{numbers[fact.run]}." if claim.form == "step" and fact.main else "-"
        item = len(lines)
        lines.append(f"{indent}{marker} {inert(claim.text)}{mark}")
    return lines


def _table(names: str, rows: list[tuple[str, str]]) -> list[str]:
    cells = [[inert(cell) for cell in cells_in(text)] for text, _ in rows]
    for row, (_, marks) in zip(cells, rows, strict=True):
        row[-1] += marks
    header = [inert(name) for name in cells_in(names)]
    width = max(map(len, (header, *cells)))
    return [table_row(row + [""] * (width - len(row))) for row in (header, ["---"] * width, *cells)]


def _group_key(fact: Fact) -> tuple[str, ...]:
    claim = fact.claim
    if claim.form == "row":
        return claim.form, words(claim.context).casefold() or fact.statement.path
    return fact.run or (fact.statement.address,)


def source_heading(said: Statement) -> str:
    """Returns a source's title with its date, by which "next year" in a passage is understood."""
    title = shortened(said.title, LONGEST_TITLE)
    return f"{title} ({said.published})" if said.published else title


def names_source(heading: str, title: str) -> bool:
    """Tells whether a heading, with its hashes, is what `source_heading` makes of that title."""
    undated = re.sub(r" \(\d{4}[\d-]*\)$", "", heading.lstrip("# "))
    return words(undated).casefold() == words(shortened(title, LONGEST_TITLE)).casefold()


def subheading(above: str, name: str) -> str:
    return f"#{above.partition(' ')[0]} {inert(name)}"


def _news_by_date(sources: list[list[Fact]]) -> list[list[Fact]]:
    """Puts dated sources without headings, as news is, after the others and in order of date."""

    def date(facts: list[Fact]) -> str:
        return "" if any(fact.claim.section for fact in facts) else facts[0].statement.published

    return sorted(sources, key=date)


def _in_reading_order(facts: Sequence[Fact]) -> list[Fact]:
    """Sources about the topic come first, then those that say most. Each keeps its own order."""
    share = Counter(fact.statement.path for fact in facts)

    def order(fact: Fact) -> tuple[object, ...]:
        said = fact.statement
        return not fact.main, -share[said.path], said.path, said.position

    return sorted(facts, key=order)


def with_last_items(
    dossier: Dossier, covered: Collection[str], removed: Collection[str]
) -> set[str]:
    """Returns the claims of each list or table whose last item is covered or was removed.

    Only that item is cited, so it stands for them all when the user rewrites or deletes the list.
    """
    named = {*covered, *(kinds.CLAIM + each[1:] for each in removed if each[0] == kinds.FACT)}
    runs = defaultdict(list)
    for fact in _in_reading_order(dossier.facts) if named else ():
        if fact.run and fact.statement.is_passage:
            runs[fact.run].append(fact.statement.address)
    return {address for run in runs.values() if run[-1] in named for address in run}


def headings_for(dossier: Dossier, language: Language) -> set[str]:
    """Returns the names of all the sections that we may have made for these facts."""
    fixed = (
        word for name in (KEY_FACTS, TIMELINE, MORE_FACTS) for word in language.spellings(name)
    )
    sources = (source_heading(said.statements[0]) for said in dossier.speaking)
    return {*fixed, *sources, *(said.claim.section for said in dossier.statements.values())} - {""}
