"""Brings our blocks on a page in line with what is wanted, around whatever the user has written."""

from collections.abc import Callable, Collection, Container, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

from msgspec import structs

from wikitend.core.plain_text import newline_of
from wikitend.markdown.blocks import Piece, block_id, joined, pieces_of
from wikitend.markdown.footnotes import Footnotes
from wikitend.markdown.syntax import CITATIONS, LIST_ITEM, RECORD, marks_in


@dataclass(frozen=True)
class Wanted:
    """A block that should be on a page. One of several lines is a table, list, formula or code."""

    address: str
    body: str  # Markdown, citations included.
    headings: tuple[str, ...] = ()  # Outermost first, with their hashes.
    bullet: bool = True
    quote_line: str = ""
    also: tuple[str, ...] = ()  # Other addresses under which the same thing may already stand.

    @cached_property
    def id(self) -> str:
        return block_id(self.address, self.body, self.quote_line)

    @property
    def addresses(self) -> tuple[str, ...]:
        return self.address, *self.also

    def piece(self, newline: str = "\n", marker: str | None = None) -> Piece:
        if "\n" in self.body:
            body = self.body.replace("\r\n", "\n").replace("\n", newline)
            return Piece(f"{body}{newline * 2}^{self.id}{newline}", self.id, "", body)
        if marker is None:
            marker = "- " if self.bullet else ""
        below = f"\t- {self.quote_line}{newline}" if self.quote_line else ""
        text = f"{marker}{self.body} ^{self.id}{newline}{below}"
        return Piece(text, self.id, marker, self.body, self.quote_line)


class Page:
    """A page being spliced. Nothing here alters a byte that is the user's."""

    def __init__(self, text: str) -> None:
        self.pieces = pieces_of(text)
        self.newline = newline_of(text)
        self.footnotes = Footnotes(self.pieces if "[^" in text else (), self.newline)

    def __str__(self) -> str:
        """Returns the page's text, with just those footnotes of ours that something refers to."""
        notes = list(self.footnotes)
        if not notes:
            return joined(self.pieces)
        prose = (piece for piece in self.pieces if "[^" in piece.text)
        used = {x for piece in prose for x in marks_in(piece.body if piece.label else piece.text)}
        page, standing = copy(self), set()
        page.pieces = list(self.pieces)
        for at, piece in enumerate(self.pieces):
            if piece.label and piece.label not in standing:
                standing.add(piece.label)
                page.pieces[at] = self.footnotes.get(piece.label) or piece
        if added := [note for note in notes if note.label in used - standing]:
            page._add_notes(added)
        page._cut_all(lambda piece: bool(piece.label) and piece.label not in used and piece.ours)
        return joined(page.pieces)

    def _add_notes(self, notes: list[Piece]) -> None:
        last = max((at for at, piece in enumerate(self.pieces) if piece.label), default=0)
        at = self._put(last + 1 if last else len(self.pieces), notes[0])
        self.pieces[at + 1 : at + 1] = notes[1:]

    def blocks(self, kinds: Container[str]) -> list[Piece]:
        return [piece for piece in self.pieces if piece.id and piece.kind in kinds]

    def cited_in(self, kinds: Container[str]) -> list[str]:
        """Returns the addresses that the blocks of these kinds cite, in the page's order."""
        return [a for piece in self.blocks(kinds) for a in self.footnotes.cited(piece.body)]

    def has_words_of_users(self) -> bool:
        return any(piece.text.strip() and not piece.ours for piece in self.pieces[1:])

    def sync(
        self,
        wanted: Sequence[Wanted],
        deleted: Container[str],
        removable: Callable[[Piece], bool],
        our_headings: Collection[str],
    ) -> None:
        """Adds, updates and removes our blocks, so that the page holds those that are `wanted`.

        A block that the user has `deleted` stays away. Only `removable` blocks are taken out.
        """
        standing = {piece.address: piece for piece in self.pieces if piece.id}
        wanted = [_at_its_address(block, standing) for block in wanted]
        addresses = {block.address for block in wanted}
        self.remove(lambda piece: piece.address not in addresses and removable(piece))
        for at, block in enumerate(wanted):
            if block.address in standing:
                self.update(block)
            elif others := [standing[other] for other in block.addresses if other in standing]:
                if all(piece.ours for piece in others):
                    self.remove(others.__contains__)
                    self.insert(block, wanted[:at], wanted[at + 1 :])
            elif not any(address in deleted for address in block.addresses):
                self.insert(block, wanted[:at], wanted[at + 1 :])
        self.drop_empty_headings(our_headings)

    def update(self, block: Wanted) -> None:
        """Replaces a block of ours if its words have changed, and else only its citations."""
        for at, piece in enumerate(self.pieces):
            if block.address in piece.id and piece.ours:
                if piece.id != block.id:
                    self.pieces[at] = block.piece(self.newline, piece.marker or None)
                elif piece.body != block.body:
                    self.pieces[at] = piece.with_body(_recited(piece.body, block.body))

    def headed(self) -> list[tuple[str, Piece]]:
        """Returns each block with the heading above it. The page's title counts as none."""
        heading, found = "", []
        for piece in self.pieces:
            if piece.heading:
                heading = "" if _level(piece.heading) == 1 else piece.heading
            elif piece.id:
                found.append((heading, piece))
        return found

    def headings_over(self, test: Callable[[Piece], bool]) -> set[str]:
        """Returns the headings that have such a block under them, at any depth."""
        above: list[str] = []
        found: set[str] = set()
        for piece in self.pieces:
            if level := _level(piece.heading):
                above = [*(other for other in above if _level(other) < level), piece.heading]
            elif piece.id and test(piece):
                found.update(above)
        return found

    def rearrange(self, wanted: Sequence[Wanted], our_headings: Collection[str]) -> None:
        """Puts those of the wanted blocks that stand on the page in their order and sections."""
        headed = {piece.address: (heading, piece) for heading, piece in self.headed()}
        blocks = [_at_its_address(block, headed) for block in wanted]
        blocks = [block for block in blocks if block.address in headed]
        places = [("".join(block.headings[-1:]).casefold(), block.address) for block in blocks]
        addresses = {block.address for block in blocks}
        if places == [(h.casefold(), a) for a, (h, _) in headed.items() if a in addresses]:
            return
        self.remove(lambda piece: piece.address in addresses)
        self.drop_empty_headings(our_headings)
        blocks = [replace(block, body=headed[block.address][1].body) for block in blocks]
        for at, block in enumerate(blocks):
            self.insert(block, blocks[max(0, at - 1) : at], blocks[at + 1 :])

    def replace(self, old: Piece, new: Piece) -> None:
        self.pieces[self.position(old)] = new

    def position(self, piece: Piece) -> int:
        return next(at for at, other in enumerate(self.pieces) if other is piece)

    def remove(self, unwanted: Callable[[Piece], bool]) -> None:
        """Takes out the unwanted blocks that are still ours."""
        self._cut_all(lambda piece: bool(piece.id) and unwanted(piece) and piece.ours)

    def _cut_all(self, unwanted: Callable[[Piece], bool]) -> None:
        for at in reversed(range(len(self.pieces))):
            if at < len(self.pieces) and unwanted(self.pieces[at]):
                self._cut(at)

    def drop_empty_headings(self, ours: Collection[str]) -> None:
        folded = {heading.casefold() for heading in ours}
        for at in reversed(range(len(self.pieces))):
            if at < len(self.pieces) and self.pieces[at].heading.casefold() in folded:
                under = self.pieces[at + 1 : self._section_end(at)]
                if not any(piece.text.strip() and not piece.label for piece in under):
                    self._cut(at)

    def replace_section_heading(self, heading: str, new: str, inner: Container[str]) -> None:
        """Takes out a heading with the `inner` ones under it. Any text there gets the `new` one."""
        start = next(at for at, piece in enumerate(self.pieces) if piece.heading == heading)
        for at in reversed(range(start + 1, self._section_end(start))):
            if at < len(self.pieces) and self.pieces[at].heading in inner:
                self._cut(at)
        self.drop_empty_headings([heading])
        renamed = Piece(new + self.newline, heading=new)
        self.pieces = [renamed if piece.heading == heading else piece for piece in self.pieces]

    def insert(
        self, block: Wanted, earlier: Sequence[Wanted] = (), later: Sequence[Wanted] = ()
    ) -> None:
        """Inserts a block by a neighbour, wherever the user moved that, or under its headings."""
        standing = " ".join([piece.id for piece in self.pieces])

        def place_of_first(others: Iterable[Wanted]) -> int | None:
            near = (o.address for o in others if o.address and o.headings == block.headings)
            if address := next((address for address in near if f"{address}-" in standing), ""):
                return standing.count(" ", 0, standing.rfind(f"{address}-"))
            return None

        if (at := place_of_first(reversed(earlier))) is not None:
            return self.put(self._after_children(at), block)
        if (at := place_of_first(later)) is not None:
            return self.put(at, block)
        if not block.headings:
            return self.put(self._top(), block)
        start, end = 0, self._text_end()
        for depth, heading in enumerate(block.headings):
            places = self._headings(start, end)
            if (found := places.get(heading.casefold())) is None:
                following = {o.headings[depth].casefold() for o in later if len(o.headings) > depth}
                before = min((places[other] for other in following & places.keys()), default=end)
                found = self._put(before, Piece(heading + self.newline, heading=heading))
            start, end = found, min(self._section_end(found), self._text_end())
        own_end = next((at for at in range(start + 1, end) if self.pieces[at].heading), end)
        while self._blank(own_end - 1):
            own_end -= 1
        return self.put(own_end, block)

    def _text_end(self) -> int:
        """Returns the place before the footnotes that end the page."""
        end = len(self.pieces)
        while end > 1 and (self.pieces[end - 1].label or self._blank(end - 1)):
            end -= 1
        return end if any(piece.label for piece in self.pieces[end:]) else len(self.pieces)

    def put(self, at: int, block: Wanted) -> None:
        self._put(at, block.piece(self.newline))

    def _put(self, at: int, piece: Piece) -> int:
        """Adds the blank lines that keep it a block of its own, and returns where it landed."""
        above = self.pieces[at - 1]
        if above.text and not above.text.endswith("\n"):
            self.pieces[at - 1] = _with_line_end(above, self.newline)
        below = self.pieces[at] if at < len(self.pieces) else None
        if below and below.text.strip() and not _in_one_list(piece, below):
            self.pieces.insert(at, Piece(self.newline))
        self.pieces.insert(at, piece)
        snug = (
            above.heading and not (piece.heading or piece.label or piece.text[0] == "|")
        ) or _in_one_list(piece, above)
        if at > 1 and above.text.strip() and not snug:
            self.pieces.insert(at, Piece(self.newline))
            return at + 1
        return at

    def _cut(self, at: int) -> None:
        del self.pieces[at]
        if self._blank(at) and (at == 1 or self._blank(at - 1)):
            del self.pieces[at]
        if at == len(self.pieces) and self._blank(at - 1):
            del self.pieces[at - 1]

    def _blank(self, at: int) -> bool:
        return 0 < at < len(self.pieces) and not self.pieces[at].text.strip()

    def _top(self) -> int:
        """Returns the place where the body starts, after any title."""
        first = next((at for at in range(1, len(self.pieces)) if not self._blank(at)), 0)
        return first + 1 if self.pieces[first].heading.startswith("# ") else 1

    def _after_children(self, at: int) -> int:
        """Returns the place after a block and the lines that the user indented under it."""
        end = at + 1
        for ahead in range(end, len(self.pieces)):
            text = self.pieces[ahead].text
            if text.strip():
                if not text.startswith((" ", "\t")):
                    break
                end = ahead + 1
        return end

    def _headings(self, start: int, end: int) -> dict[str, int]:
        """Returns the first place in that range of each heading, by its folded text."""
        pieces = self.pieces
        return {h.casefold(): at for at in reversed(range(start, end)) if (h := pieces[at].heading)}

    def _section_end(self, at: int) -> int:
        level = _level(self.pieces[at].heading)
        for ahead in range(at + 1, len(self.pieces)):
            if (heading := self.pieces[ahead].heading) and _level(heading) <= level:
                return ahead
        return len(self.pieces)


def _at_its_address(block: Wanted, standing: Container[str]) -> Wanted:
    """Gives a block the address that it has on the page, as the user may have linked to it."""
    same_kind = (a for a in block.addresses if a[0] == block.address[0])
    address = next((a for a in same_kind if a in standing), block.address)
    return block if address == block.address else replace(block, address=address)


def _level(heading: str) -> int:
    return len(heading) - len(heading.lstrip("#"))


def _in_one_list(piece: Piece, other: Piece) -> bool:
    """Tells whether the two follow each other with no blank line: list items, or footnotes."""
    if piece.label or other.label:
        return bool(piece.label and other.label)
    return bool(piece.marker and LIST_ITEM.match(other.text)) and not other.is_compound


def _with_line_end(piece: Piece, newline: str) -> Piece:
    return structs.replace(piece, text=piece.text + newline)


def _recited(standing: str, wanted: str) -> str:
    """Returns `standing` with its own markup, and the citations and record of `wanted`."""
    record = found[0] if (found := RECORD.search(wanted)) else ""
    if RECORD.search(standing):
        standing = RECORD.sub(lambda _: record, standing, 1)
    elif record:
        standing = wanted if "\n" in wanted else standing + record
    groups = CITATIONS.findall(wanted)
    if not groups:
        return standing
    if len(groups) != len(CITATIONS.findall(standing)):
        return wanted
    return CITATIONS.sub(lambda _: groups.pop(0), standing)
