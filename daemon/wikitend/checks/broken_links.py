"""`broken-link`: a link leads to no file, heading or block."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Self

from wikitend.catalog import ResolvedLink
from wikitend.checks.check import Fix, Scope
from wikitend.checks.likely_targets import LikelyTargets
from wikitend.checks.lost_citations import is_citation
from wikitend.checks.prose import is_clip
from wikitend.core import actions, layout
from wikitend.core.finding import MINOR, Choice, Finding, Group, finding_id
from wikitend.core.wording import shortened
from wikitend.errors import UsageError
from wikitend.markdown.inert import linkable
from wikitend.markdown.links import Link, fold, links_in
from wikitend.pages.draft import Draft
from wikitend.plans.relink import repointed, with_links
from wikitend.plans.view import WikiView

_PLACEHOLDER = re.compile(r"\{\{|<%|\$\{")  # Filled in when a template is used.
# In Obsidian, a link to a note that is yet to be written is no mistake.
_UNWRITTEN = Group("links lead to notes that do not exist", is_minor=True)
_LOST_FILES = Group("embedded files are missing")
# Nor does a link fail whose heading has gone: it opens the note.
_LOST_PLACES = Group("links lead to a heading or block that has gone", "Link to the notes", True)
_EVIDENT = Group("links are broken, and have one likely target", "Mend them all")


class _MendLink(Fix, frozen=True):
    holder: str
    address: str

    def rewritten(self, view: WikiView, text: str, link: Link) -> str:
        """Gives what replaces the link in the holder's text."""
        raise NotImplementedError

    def plan(self, view: WikiView, draft: Draft) -> None:
        self.plan_all([self], view, draft)
        if self.holder not in draft.changed:
            raise UsageError(
                f"That link in {self.holder} cannot be changed for you; edit it there."
            )
        words = f"Mend the link to {self.address} in {layout.stem(self.holder)}"
        draft.describe(actions.REVIEW, words)

    @classmethod
    def plan_all(cls, fixes: Sequence[Self], view: WikiView, draft: Draft) -> None:
        by_holder: dict[str, dict[str, Self]] = defaultdict(dict)
        for fix in fixes:
            by_holder[fix.holder][fold(fix.address)] = fix
        for holder, by_address in by_holder.items():
            cls._mend(view, draft, holder, by_address)

    @classmethod
    def _mend(cls, view: WikiView, draft: Draft, holder: str, fixes: dict[str, Self]) -> None:
        def rewrite(text: str, link: Link) -> str:
            return fixes[fold(_address(link))].rewritten(view, text, link)

        if text := draft.read(holder):
            links = [link for link in links_in(holder, text) if fold(_address(link)) in fixes]
            draft.write(holder, with_links(text, links, rewrite))


class LinkToFile(_MendLink, frozen=True):
    path: str

    def rewritten(self, view: WikiView, text: str, link: Link) -> str:
        # An alias is how the user wants it to read; a typo is not.
        is_alias = link.target.casefold() in (n.name.casefold() for n in view.names_of(self.path))
        files = view.catalog.files_named
        return repointed(text, link, self.holder, self.path, files, same_words=is_alias)


class LinkToHeading(_MendLink, frozen=True):
    heading: str  # Empty for the note as a whole.

    def rewritten(self, view: WikiView, text: str, link: Link) -> str:
        written, place = text[link.start : link.end], self.heading and f"#{self.heading}"
        if link.style == "wiki":
            return re.sub(r"#.*?(?=\\?\||\]\]\Z)", lambda _: place, written, count=1)
        encoded = re.sub(r"[ ()]", lambda sign: f"%{ord(sign[0]):X}", place)
        return re.sub(r"#(?!.*\]\()[^\s>]*(?=[\s>]|\)\Z)", lambda _: encoded, written, count=1)


class Unlink(_MendLink, frozen=True):
    def rewritten(self, view: WikiView, text: str, link: Link) -> str:
        words = link.label or link.target or link.subpath
        is_kept = link.embed or link.style == "file" or (link.quoting and link.quoting in words)
        return text[link.start : link.end] if is_kept else words


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    """Gives one finding for each note and address."""
    holder_matters = cache(lambda holder: _holder_matters(view, holder))
    links: dict[tuple[str, str], ResolvedLink] = {}
    for found in view.catalog.broken_links(scope):
        if holder_matters(found.source) and _link_matters(view, found):
            links.setdefault((found.source, fold(_address(found.link))), found)
    likely = LikelyTargets(view.catalog)
    with view.catalog.one_state():
        return [_finding(found, likely) for found in links.values()]


def _holder_matters(view: WikiView, holder: str) -> bool:
    if layout.is_bookkeeping(holder):
        return holder == layout.INDEX
    return not is_clip(holder, view.text)  # Its links are the clipper's, or the web page's.


def _link_matters(view: WikiView, found: ResolvedLink) -> bool:
    if is_citation(found.link) or _PLACEHOLDER.search(_address(found.link)):
        return False
    # A source that has gone missing has a finding of its own.
    source = found.link.quoting and view.catalog.knowledge.source(found.source)
    return not (source and source.raw == found.link.target)


def _address(link: Link) -> str:
    return link.target + (f"#{link.subpath}" if link.subpath else "")


def _finding(found: ResolvedLink, likely: LikelyTargets) -> Finding:
    holder, link, address = found.source, found.link, _address(found.link)
    if found.target is None:
        problem = "which does not exist"
        choices, group = _for_missing_file(holder, link, likely)
    else:
        problem = f"but that {'block' if link.subpath.startswith('^') else 'heading'} is not there"
        choices, group = _for_missing_place(holder, link, found.target, likely)
    # Text copied from the web is full of links that were relative to its site.
    is_copied = "[" in link.target or (link.style == "markdown" and "." not in link.target)
    weight = 2.0 if choices else MINOR if is_copied else 1.0
    if link.style != "file" and not link.embed:
        choices.append(Unlink("Keep the words, without the link", holder, address))
    return Finding(
        finding_id("broken-link", holder, fold(address)),
        "broken-link",
        (holder,),
        f"{shortened(layout.stem(holder), 50)} links to “{shortened(address, 120)}”, {problem}",
        (address,),
        choices=tuple(choices),
        weight=weight,
        group=group,
    )


def _for_missing_file(holder: str, link: Link, likely: LikelyTargets) -> tuple[list[Choice], Group]:
    guesses, is_sure = likely.files(link.target, holder)
    guesses = list(filter(linkable, guesses))
    stems = [layout.stem(path) for path in guesses]
    choices: list[Choice] = []
    for path, stem in zip(guesses, stems, strict=True):
        is_plain = stems.count(stem) == 1 and fold(stem) not in fold(link.target)
        name = stem if is_plain else path.removesuffix(".md")
        choices.append(LinkToFile(f"Link to {name}", holder, _address(link), path))
    if not guesses:
        return choices, _LOST_FILES if link.embed else _UNWRITTEN
    if is_sure and len(guesses) == 1:
        return choices, _EVIDENT
    message = f"links lead to “{shortened(link.target, 120)}”, which does not exist"
    return choices, Group(message, f"Link them all to {stems[0]}")


def _for_missing_place(
    holder: str, link: Link, target: str, likely: LikelyTargets
) -> tuple[list[Choice], Group]:
    choices: list[Choice] = []
    address, group = _address(link), _UNWRITTEN
    if link.style != "file" and link.target:
        label = f"Link to {layout.stem(target)} as a whole"
        choices, group = [LinkToHeading(label, holder, address, "")], _LOST_PLACES
    if link.style != "file" and (heading := likely.heading(target, link.subpath)):
        choices.insert(0, LinkToHeading(f"Link to the heading {heading}", holder, address, heading))
        group = _EVIDENT
    return choices, group
