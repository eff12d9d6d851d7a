"""Rewrites links so that each leads to the same note after files have moved."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from posixpath import basename, dirname, relpath

from msgspec.structs import replace

from wikitend.errors import UsageError
from wikitend.markdown.links import Link, can_hold_links, links_in, name_of, resolve, retarget
from wikitend.pages.draft import Draft
from wikitend.plans.view import WikiView

FilesNamed = Callable[[str], list[str]]


def relink(view: WikiView, draft: Draft, moves: Mapping[str, str]) -> list[str]:
    """Rewrites links for moves that the caller then makes. A move onto a file is a merge.

    Returns the sources whose links will break, since those are never edited.
    """
    before = _files(view, (), ())
    after = _files(view, moves, moves.values())
    names = {name_of(path) for move in moves.items() for path in move}
    renamed = {new for new in moves.values() if not view.catalog.exists(new)}
    stranded = []
    for holder in sorted(
        {*_holders(view, names), *filter(can_hold_links, (*moves, *draft.changed))}
    ):
        text, home = draft.read(holder) or "", moves.get(holder, holder)
        astray = [
            (link, was)
            for link in links_in(holder, text)
            if link.target
            and (holder in moves or name_of(link.target) in names)
            and (was := resolve(link.target, holder, before))
            and resolve(link.target, home, after) != moves.get(was, was)
        ]
        if not view.in_sources(holder):
            targets = {link: moves.get(was, was) for link, was in astray}
            redirect(draft, holder, home, targets, after, renamed)
        elif captured := [was for _, was in astray if was not in moves]:
            raise UsageError(
                f"A link in {holder}, which is never edited, would no longer lead to "
                f"{captured[0]}; choose another name."
            )
        elif astray:
            stranded.append(holder)
    return stranded


def mend_after(view: WikiView, draft: Draft, moves: Mapping[str, str]) -> None:
    """Repairs the links that these moves, which are already made, have cut."""
    before = _files(view, moves.values(), moves)
    after = _files(view, moves, moves.values())
    origins = {new: old for old, new in moves.items()}
    for holder in sorted({*_holders(view, map(name_of, moves)), *origins}):
        holder = moves.get(holder, holder)
        if view.in_sources(holder) or not (text := draft.read(holder)):
            continue
        targets = {}
        for link in links_in(holder, text):
            was = link.target and resolve(link.target, origins.get(holder, holder), before)
            now = resolve(link.target, holder, after)
            if was and (now != moves[was] if was in moves else now is None):
                targets[link] = moves.get(was, was)
        redirect(draft, holder, holder, targets, after, origins)


def repointed(
    text: str, link: Link, holder: str, path: str, files: FilesNamed, same_words: bool = False
) -> str:
    """Returns the link, in its own style, leading to `path`. `same_words` keeps how it reads."""
    full = path if link.target.lower().endswith(".md") else path.removesuffix(".md")
    spellings = [full, f"/{full}", f"/{path}"]
    if link.target.startswith(("./", "../")):
        relative = relpath(f"/{full}", f"/{dirname(holder)}")
        spellings.insert(0, relative if relative.startswith("../") else f"./{relative}")
    elif "/" not in link.target and link.style != "file" and len(files(name_of(path))) == 1:
        spellings.insert(0, basename(full))
    target = next((s for s in spellings if resolve(s, holder, files) == path), full)
    written = retarget(text, link, target)
    bare = link.style == "wiki" and not (link.embed or link.subpath or link.quoting)
    if same_words and bare and "|" not in written:
        written = f"{written[:-2]}{_pipe(text, link)}{link.target}]]"
    return written


def with_links(text: str, links: Iterable[Link], rewrite: Callable[[str, Link], str]) -> str:
    """Replaces each of `links` in `text` by what `rewrite` makes of it."""
    growth: list[tuple[int, int]] = []
    for link in sorted(links, key=lambda link: -link.start):
        # A link's label may hold an image, which has been rewritten by now.
        end = link.end + sum(grown for start, grown in growth[-8:] if start < link.end)
        written = rewrite(text, replace(link, end=end))
        growth.append((link.start, len(written) - (end - link.start)))
        text = text[: link.start] + written + text[end:]
    return text


def redirect(
    draft: Draft,
    holder: str,
    home: str,
    targets: Mapping[Link, str],
    files: FilesNamed,
    renamed: Collection[str],
) -> None:
    """Points each of a note's links in `targets` at its new path.

    `home` is where the holder will stand. Only links to `renamed` files may read differently.
    """
    paths = {link.start: path for link, path in targets.items()}

    def rewrite(text: str, link: Link) -> str:
        path = paths[link.start]
        return repointed(text, link, home, path, files, same_words=path not in renamed)

    if targets:
        draft.write(holder, with_links(draft.read(holder) or "", targets, rewrite))


def _pipe(text: str, link: Link) -> str:
    """Returns the pipe for a link's label: escaped in a table, where it would end the cell."""
    line = text[text.rfind("\n", 0, link.start) + 1 :].partition("\n")[0]
    return "\\|" if "|" in re.sub(r"\[\[.*?\]\]", "", line) else "|"


def _holders(view: WikiView, names: Iterable[str]) -> set[str]:
    return {found.source for name in names for found in view.catalog.links_named(name)}


def _files(view: WikiView, without: Collection[str], added: Collection[str]) -> FilesNamed:
    @cache
    def named(name: str) -> list[str]:
        known = {path for path in view.catalog.files_named(name) if path not in without}
        return sorted(known | {path for path in added if name_of(path) == name})

    return named
