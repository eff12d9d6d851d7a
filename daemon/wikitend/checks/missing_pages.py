"""`missing-page`: several notes mention or link a name that no page has."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from posixpath import basename
from typing import NamedTuple

from wikitend.checks.check import Scope, box
from wikitend.checks.likely_targets import leads_into_sources
from wikitend.checks.note_readings import read_notes
from wikitend.checks.prose import has_prose, is_clip
from wikitend.core import actions, layout
from wikitend.core.claim import Topic
from wikitend.core.decision import NEVER_PAGE
from wikitend.core.finding import MINOR, Excerpt, Finding, finding_id
from wikitend.markdown.inert import link_to
from wikitend.pages.draft import Draft
from wikitend.plans import page_changes
from wikitend.plans.gather import gather_page
from wikitend.plans.view import WikiView
from wikitend.text.names import name_key, named_in

_LINKS_NEEDED, _MENTIONS_NEEDED = 2, 3
_CLAIMS_WORTH_ASKING = 5  # With fewer on a name, its page would be a stub.
_PAGES_SHOWN, _PAGES_LISTED = 5, 20
_FILE_ENDING = re.compile(r"\.[a-z][a-z\d]{1,5}$")


class _Use(NamedTuple):
    path: str
    name: str
    context: str = ""
    is_link: bool = False


def _make_page(view: WikiView, draft: Draft, name: str) -> None:
    """Makes the page. If no source has claims for it, it lists where the name comes up."""
    if not gather_page(view, draft, name):
        page = page_changes.open_topic_page(view, draft, Topic(name, "concept"))
        linking = [link.source for link in view.catalog.links_named(name)]
        paths = dict.fromkeys(linking + sorted(view.catalog.lint.notes_with_words([name])))
        notes = [p for p in paths if has_prose(view, p) and named_in(view.text(p))(name)]
        lines = "".join(f"- {link_to(path)}\n" for path in notes[:_PAGES_LISTED])
        draft.write(page, f"{draft.read(page)}\n## Mentioned in\n{lines}")
    draft.describe(actions.REVIEW, f"Make a page for {name}")


def _never_make_page(view: WikiView, draft: Draft, name: str) -> None:
    page_changes.ban(draft, [name])
    draft.describe(actions.REVIEW, f"Never make a page for {name}")


def findings(view: WikiView, scope: Scope = None) -> list[Finding]:
    wanted = {key: used for key, uses in _uses(view, scope).items() if (used := _enough(key, uses))}
    if not wanted:
        return []
    words = {word for key in wanted for word in key.split()}
    names = {key for key in view.catalog.lint.name_keys() if not words.isdisjoint(key.split())}
    taken = _parts(names) | view.decisions.all(NEVER_PAGE).keys()
    # "Mayor Ida Yarrow" has a page if "Ida Yarrow" has, and so has "Yarrow".
    full_names = {key for key in names if " " in key}
    missing = (key for key in wanted.keys() - taken if full_names.isdisjoint(_parts([key])))
    return [_finding(view, key, wanted[key]) for key in sorted(missing)]


def _parts(keys: Iterable[str]) -> set[str]:
    """Gives each name, and each run of words that it begins or ends with."""
    return {
        " ".join(part)
        for words in map(str.split, keys)
        for cut in range(len(words))
        for part in (words[cut:], words[:cut])
    }


def _uses(view: WikiView, scope: Scope) -> dict[str, list[_Use]]:
    """Collects, by name, dead links, topics that have no page, and proper names in prose."""
    uses: dict[str, list[_Use]] = defaultdict(list)
    counts = cache(lambda path: has_prose(view, path) and not is_clip(path, view.text))
    for path, target in view.catalog.lint.dead_links(scope):
        name = basename(target).removesuffix(".md")
        is_file = _FILE_ENDING.search(name) or leads_into_sources(view.catalog, target)
        if not is_file and counts(path):
            uses[name_key(name)].append(_Use(path, name, is_link=True))
    for path, name in view.catalog.lint.topics_without_pages(scope):
        uses[name_key(name)].append(_Use(path, name))
    for path, reading in read_notes(view, scope).by_note.items():
        for seen in reading.mentions:
            if not seen.is_known:
                uses[seen.key].append(_Use(path, seen.written, seen.context))
    return uses


def _enough(key: str, uses: list[_Use]) -> list[_Use]:
    """Keeps one use a note, links first. A sentence that a template repeats counts once."""
    if len(uses) < _LINKS_NEEDED or len(key) < 2 or key.replace(" ", "").isdigit():
        return []
    paths: set[str] = set()
    contexts: set[str] = set()
    distinct = []
    for use in sorted(uses, key=lambda use: (not use.is_link, not layout.is_page(use.path), use)):
        if use.path not in paths and use.context not in contexts:
            paths.add(use.path)
            contexts.add(use.context or "\0")
            distinct.append(use)
    is_linked = sum(use.is_link for use in distinct) >= _LINKS_NEEDED
    return distinct if is_linked or len(distinct) >= _MENTIONS_NEEDED else []


def _finding(view: WikiView, key: str, used: list[_Use]) -> Finding:
    spellings = Counter(use.name for use in used if use.is_link == used[0].is_link)
    name = spellings.most_common(1)[0][0]
    claims = len(view.catalog.knowledge.statements_mentioning(name))
    excerpts = [Excerpt(use.context, use.path) for use in used[:_PAGES_SHOWN] if use.context][:2]
    return Finding(
        finding_id("missing-page", key),
        "missing-page",
        tuple(use.path for use in used[:_PAGES_SHOWN]),
        f"{name} comes up on {len(used)} pages but has none of its own",
        tuple(excerpt.text for excerpt in excerpts),
        excerpts=tuple(excerpts),
        choices=(box("Make the page", _make_page, name),),
        weight=len(used) if claims >= _CLAIMS_WORTH_ASKING else MINOR - 1 / len(used),
        dismissal=box("Never make this page", _never_make_page, name),
    )
