"""A vault's owner: drops clips, edits pages, and remembers what must stay and what must not.

Each action takes a number that picks its object, and does nothing if there is none.
"""

import itertools
import re
from collections import Counter
from urllib.parse import quote

from tests.support.wiki import clip
from wikitend.core import layout
from wikitend.markdown.blocks import blocks_of, plain
from wikitend.markdown.properties import properties_end
from wikitend.markdown.splice import Page

PLACES = ("Orvane Barrage", "Kestrel Haven", "Marlow Quay")
CRAFTS = ("coopers", "weavers", "masons", "brewers", "tanners", "glaziers")
# Those that name a craft are said by one source alone. The others repeat or conflict.
SAYINGS = (
    "**{place}** is a landmark that the {craft} built on the northern estuary.",
    "{place} opened in {year} after a long campaign.",
    "{place} buys timber and rope for the {craft} from {other}.",
    "{place} holds a summer fair where {craft} sell their wares.",
    "{place} carries a road across the mouth of the river.",
    "{other} lends its warehouses to the {craft} during winter storms.",
    "## History\n{place} was rebuilt by the {craft} after a great fire.",
    "{place} keeps an archive of letters written by {craft} abroad.",
)
_TOKEN = re.compile(r"zq\d+x")


def article(number, said, **properties):
    """Source `number`, with the sayings whose bits are set in `said`."""
    place, other = (PLACES[(number + step) % len(PLACES)] for step in (0, 1))
    values = {"place": place, "other": other, "craft": CRAFTS[number], "year": 1966 + number // 4}
    lines = [saying.format(**values) for at, saying in enumerate(SAYINGS) if (said | 8) >> at & 1]
    return clip(title_of(number), "\n\n".join(lines) + "\n", address(number), **properties)


def title_of(number):
    place = PLACES[number % len(PLACES)]
    return place if number < len(PLACES) else f"{place} guide"


def number_in(text):
    """Which source a clip or a source page is of, by its address."""
    found = re.search(r'^(?:source|url): "?https://example.org/(\d)', text, re.MULTILINE)
    return int(found[1]) if found else None


def telltales(number):
    """What gives a source away: words, names and an address that no other has."""
    title = title_of(number)
    return [CRAFTS[number], address(number), f"raw/clip {number}", *{title} - {*PLACES}]


def address(number):
    return f"https://example.org/{number}"


def picked(options, pick):
    return options[pick % len(options)] if options else None


class Owner:
    def __init__(self, root):
        self.root = root
        self.touched = []  # What a watcher would have heard of.
        self.raw = {}  # Each file of theirs among the sources, with its text.
        self.words = set()  # Each is unique, and must stay somewhere.
        self.deleted_claims = set()  # Their text.
        self.deleted_facts = set()  # Their text, with the page that it was deleted from.
        self.deleted_addresses = set()
        self.deleted_topics = set()
        self.left_out = set()  # Addresses of sources that need have no page.
        self.kept_out = set()  # Of those that must have none, as they were not touched since.
        self.private = set()  # Numbers of sources that were ever marked.
        self.taken_back = set()  # Numbers of sources from which a step may have removed facts.
        self._marked_files = set()  # Numbers of sources whose every clip has the mark.
        self._said, self._clipped_again = {}, set()
        self._numbers = itertools.count(1)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def save(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(text.encode())
        self.touched.append(path)

    def remove(self, path):
        (self.root / path).unlink()
        self.touched.append(path)

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)
        self.touched += [old, new]
        self.deleted_facts = {(new if p == old else p, said) for p, said in self.deleted_facts}

    def notes(self):
        found = (file.relative_to(self.root).as_posix() for file in self.root.glob("wiki/**/*.md"))
        return sorted(found)

    def pages(self):
        return [p for p in self.notes() if layout.is_page(p) and not p.startswith(layout.MEMORY)]

    def blocks(self, kinds):
        found = ((path, piece) for path in self.pages() for piece in blocks_of(self.read(path)))
        return [(path, piece) for path, piece in found if piece.kind in kinds]

    def new_word(self):
        self.words.add(word := f"zq{next(self._numbers)}x")
        return word

    def new_name(self):
        return f"Renamed {next(self._numbers)}"

    def leave_out(self, url):
        self.left_out.add(url)
        if not any(
            url in text for path, text in self.raw.items() if path != f"raw/clip {url[-1]}.md"
        ):
            self.kept_out.add(url)

    def drop(self, number, said, again=False):
        """A first clip or an edit of it; with `again`, a second clip of its address."""
        path = f"raw/clip {number}{f' {next(self._numbers)}' * again}.md"
        self._clipped_again |= {number} if again else set()
        if number in self._clipped_again:  # Else it would be another text, and no new version.
            said |= self._said.get(number, 0)
        self._said[number] = said | self._said.get(number, 0)
        mark = {"private": "true"} if number in self._marked_files else {}
        self.raw[path] = article(number, said, **mark)
        self.taken_back.add(number)
        self.kept_out.discard(address(number))
        self.save(path, self.raw[path])

    def move_raw(self, pick):
        if old := picked(sorted(self.raw), pick):
            self.raw[new := f"raw/filed/{self.new_name()}.md"] = self.raw.pop(old)
            self._clipped_again.add(number_in(self.raw[new]))  # A next drop is a second file.
            self.kept_out = {url for url in self.kept_out if url not in self.raw[new]}
            self.move(old, new)

    def delete_raw(self, pick):
        if path := picked(sorted(self.raw), pick):
            self.taken_back.add(number_in(self.raw.pop(path)))
            self.remove(path)

    def mark_private(self, pick, on_page):
        """On a source's page, or on each of its clips."""
        paths = self.source_pages() if on_page else sorted(self.raw)
        if not (chosen := picked(paths, pick)):
            return
        self.private.add(number := number_in(self.read(chosen)))
        self._marked_files |= set() if on_page else {number}
        for path in [chosen] if on_page else [p for p in paths if number_in(self.raw[p]) == number]:
            if "\nprivate: true" not in (text := self.read(path)):
                self.save(path, text := text.replace("---\n", "---\nprivate: true\n", 1))
            if not on_page:
                self.raw[path] = text

    def source_pages(self):
        return [path for path in self.pages() if "\ndigest: " in self.read(path)]

    def format(self, formatter, pick):
        """One page, or for an odd pick all of them."""
        for path in self.pages() if pick % 2 else filter(None, [picked(self.pages(), pick // 2)]):
            start = properties_end(text := self.read(path))
            if (formatted := text[:start] + formatter(text[start:])) != text:
                self.save(path, formatted)

    def add_paragraph(self, pick):
        if path := picked(self.pages(), pick):
            self.save(path, f"{self.read(path)}\nI went there with {self.new_word()}.\n")

    def add_property(self, pick):
        if path := picked(self.pages(), pick):
            line = f"mine{next(self._numbers)}: {self.new_word()}"
            self.save(path, self.read(path).replace("---\n", f"---\n{line}\n", 1))

    def reword(self, kinds, pick):
        if found := picked(self.blocks(kinds), pick):
            path, piece = found
            self.taken_back.add(number_in(self.read(path)))
            text = piece.text.replace(" ", f" {self.new_word()} ", 1) if piece.marker else None
            self.save(
                path, self.read(path).replace(piece.text, text or f"{self.new_word()} {piece.text}")
            )

    def delete_block(self, kinds, pick):
        if found := picked(self.blocks(kinds), pick):
            path, piece = found
            self.taken_back.add(number_in(self.read(path)))
            self.words -= {*_TOKEN.findall(piece.text)}
            cited = Page(self.read(path)).footnotes.cited(piece.body) if piece.kind == "p" else ()
            self.deleted_addresses |= {address[1:] for address in (piece.address, *cited)}
            if is_unique(said := self.said(piece)) and piece.kind == "c":
                self.deleted_claims.add(said)
            elif is_unique(said) and piece.kind in "df":
                self.deleted_facts.add((path, said))
            self.save(path, self.read(path).replace(piece.text, ""))

    def delete_page(self, pick):
        if path := picked(self.pages(), pick):
            self.taken_back.add(number_in(text := self.read(path)))
            self.words -= {*_TOKEN.findall(text)}
            if found := re.search(r'^url: "(.*)"', text, re.MULTILINE):
                self.leave_out(found[1])
            elif layout.stem(path) in PLACES:
                self.deleted_topics.add(layout.stem(path))
            self.remove(path)

    def rename_page(self, pick, in_obsidian):
        """Obsidian rewrites the links, in its shortest style."""
        if not (old := picked(self.pages(), pick)):
            return
        name = self.new_name()
        in_obsidian |= "Renamed" in old  # A name that git never saw cannot be traced.
        self.move(old, f"{old.rpartition('/')[0]}/{name}.md")
        spellings = [old.removesuffix(".md"), *re.findall(r"Renamed \d+", old)]
        link = re.compile(rf"\[\[(?:{'|'.join(map(re.escape, spellings))})(?=[\]|#])")
        encoded = "|".join(re.escape(quote(spelling)) for spelling in spellings)
        markdown_link = re.compile(rf"\]\((?:{encoded})(?=\.md)")
        for path in self.notes() if in_obsidian else ():
            text = self.read(path)
            if (new := markdown_link.sub(f"]({quote(name)}", link.sub(f"[[{name}", text))) != text:
                self.save(path, new)

    @staticmethod
    def said(piece):
        return " ".join(_TOKEN.sub("", plain(piece.body)).split())

    def words_on_pages(self):
        kept = (self.read(path) for path in self.notes() if not layout.is_bookkeeping(path))
        return {*_TOKEN.findall("".join(kept))}

    def assert_nothing_lost(self):
        files = {f.relative_to(self.root).as_posix() for f in self.root.glob("raw/**/*.md")}
        assert {path: self.read(path) for path in files} == self.raw
        assert self.words - self.words_on_pages() == set(), "words were lost"

    def assert_nothing_came_back(self):
        standing = {(path, self.said(piece)) for path, piece in self.blocks("cdf") if piece.ours}
        assert not self.deleted_claims & {said for _, said in standing}, "a deleted claim came back"
        assert not self.deleted_facts & standing, "a deleted fact came back"
        topics = {layout.stem(p) for p in self.pages() if not layout.within(p, layout.SOURCES)}
        assert not self.deleted_topics & topics, "a deleted page came back"

    def assert_nothing_doubled(self):
        for path in self.pages():
            addresses = Counter(piece.address for piece in blocks_of(self.read(path)))
            assert max(addresses.values(), default=1) == 1, f"{path} holds a block twice"
        # A fact stands once on each of its topics' pages, and a claim once in all.
        blocks = ((path, piece) for path, piece in self.blocks("cdf") if piece.ours)
        said = Counter((path * (piece.kind != "c"), self.said(piece)) for path, piece in blocks)
        assert not [key for key in said if said[key] > 1 and is_unique(key[1])], "doubled"


def is_unique(said):
    return any(craft in said for craft in CRAFTS)
