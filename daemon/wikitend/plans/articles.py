"""Briefs a writer on a topic page, and puts the article that comes back on it."""

import dataclasses
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import date

from msgspec.structs import replace

from wikitend.core import actions, kinds, layout
from wikitend.core.article import Article, Brief, fitting
from wikitend.core.claim import Statement
from wikitend.core.decision import REMOVED
from wikitend.core.wording import counted
from wikitend.markdown.blocks import Piece, pieces_of, plain
from wikitend.markdown.inert import label
from wikitend.markdown.properties import (
    Value,
    first_string,
    read_properties,
    strings,
    with_properties,
)
from wikitend.markdown.splice import Page, Wanted
from wikitend.markdown.syntax import MARK
from wikitend.pages.article import ArticleWriter, renumbered, standing_sections
from wikitend.pages.dossier import OPENING
from wikitend.pages.draft import Draft
from wikitend.pages.facts import MOST_FOR_ARTICLE, Dossier, Fact
from wikitend.pages.page_record import checksum, record_of, short_address
from wikitend.pages.page_types import CONCEPT, UNKNOWN
from wikitend.pages.topic_page import Setting, TopicPage, without_filled
from wikitend.plans.background import background_for, summaries_of
from wikitend.plans.moves import move_to_folder_of_type
from wikitend.plans.topic_pages import related_pages, setting_of, sync_topic_pages
from wikitend.plans.user_deletions import removed_blocks
from wikitend.plans.view import WikiView
from wikitend.privacy.gate import Gate

MOST_WITNESSES = 3
MOST_NEIGHBOURS, NEAREST_NEIGHBOURS = 12, 6
LONGEST_PROPERTY = 120


def brief_for(view: WikiView, gate: Gate, path: str, room: int) -> Brief | None:
    """Returns what a writer is told of a page, with at most `room` bytes of statements."""
    if not gate.visible(path):
        return None
    dossier = view.dossier_of(path)
    setting = setting_of(view, path, dossier, view.decisions.all(REMOVED))
    topic = TopicPage(view.text(path), setting)
    page, covered = topic.page, topic.covered()
    cited = view.statements(page.cited_in(kinds.WRITTEN))
    cited = {a: said for a, said in cited.items() if not said.superseded and gate.allows(said)}

    facts = _shared(_candidates(dossier, setting), gate.allows)
    fresh = [
        fact
        for fact in facts
        if covered.isdisjoint(said.address for said in fact.witnesses)
        and short_address(fact.statement.address) not in topic.record.passed
    ]
    is_revision = len(covered) > len(fresh) * 3 // 2
    owners = {
        a for p in page.blocks(kinds.WRITTEN) if not p.ours for a in page.footnotes.cited(p.text)
    }
    facts = fresh if is_revision else [f for f in facts if f.statement.address not in owners]
    facts = facts[: len(fitting([fact.statement for fact in facts], room))]
    if not facts and not (is_revision and cited):
        return None
    shared = [said for said in dossier.speaking if gate.allows(said.statements[0])]
    neighbours = [
        x for x in related_pages(view, path, shared, MOST_NEIGHBOURS) if gate.visible(x[0])
    ]
    headings = {plain(piece.heading.lstrip("# ")) for piece in pieces_of(gate.note(path))}
    standing = standing_sections(
        page,
        view.language,
        cited.__contains__,
        lambda text: text in headings or bool(gate.text(path, text)),
        setting.linked,
        dict(neighbours),
    )
    if not is_revision:
        standing = [replace(each, lines=()) for each in standing if each.owners_words]
    rivals = [(rival,) for fact in facts for rival in fact.rivals]
    groups = {group[0].address: group for group in (*rivals, *(fact.witnesses for fact in facts))}
    page_type = view.page_types.of(_type_of(view.text(path), dossier))
    names = {name for said in shared for name in (said.topic.name, *said.topic.aliases)}
    told = [said for group in groups.values() for said in group]
    barred = frozenset((*setting.removed, *(kinds.FACT + address[1:] for address in owners)))

    def may_use(said: Statement) -> bool:
        is_off_page = kinds.FACT + said.address[1:] in barred
        return not (is_off_page or said.address in dossier.statements) and gate.allows(said)

    has_room = not is_revision and told == fitting(told, room // 2)
    nearest = [other for other, _ in neighbours[:NEAREST_NEIGHBOURS]]
    background = background_for(view, setting.title, told, nearest, may_use) if has_room else []
    return Brief(
        path,
        setting.title,
        f"{page_type.name}. {page_type.description}".strip(),
        tuple(sorted(names - {setting.title})),
        tuple(groups.values()),
        tuple(cited[address] for address in sorted(cited)) if is_revision else (),
        tuple(sorted({(min(ends), max(ends)) for ends in _disputes(facts)})),
        tuple((slot.name, slot.hint) for slot in page_type.headings),
        tuple((slot.name, slot.hint) for slot in page_type.properties),
        tuple(neighbours),
        tuple(standing),
        is_revision,
        topic.record.is_cut,
        tuple(fitting(background, room // 2)),
        summaries_of(view, gate, (said for fact in facts for said in fact.witnesses)),
        barred.difference(kinds.FACT + said.address[1:] for said in told),
    )


def _candidates(dossier: Dossier, setting: Setting) -> list[Fact]:
    best = dossier.facts[:MOST_FOR_ARTICLE]
    return [fact for fact in best if not any(a in setting.removed for a in fact.addresses())]


def _shared(facts: Sequence[Fact], allows: Callable[[Statement], bool]) -> list[Fact]:
    shared = (
        replace(
            fact,
            witnesses=tuple(filter(allows, fact.witnesses))[:MOST_WITNESSES],
            rivals=tuple(filter(allows, fact.rivals))[:MOST_WITNESSES],
        )
        for fact in facts
    )
    return [fact for fact in shared if fact.witnesses]


def _disputes(facts: Sequence[Fact]) -> list[tuple[str, str]]:
    return [(fact.statement.address, rival.address) for fact in facts for rival in fact.rivals]


def _type_of(text: str, dossier: Dossier) -> str:
    """Returns a page's type, or a better one than the offline editor's guess once a model knows."""
    standing = _stated_type(text)
    told = Counter(said.topic.kind for said in dossier.contributions if said.topic.kind != UNKNOWN)
    is_guess = standing in (UNKNOWN, CONCEPT) and standing not in told
    return min(told, key=lambda kind: (-told[kind], kind)) if is_guess and told else standing


def plan_articles(
    view: WikiView, draft: Draft, paths: Sequence[str], articles: Sequence[Article]
) -> None:
    """Writes the articles. The claims that they leave out, on any of `paths`, stop waiting."""
    removed = removed_blocks(view, draft)
    by_path = {article.brief.path: article for article in articles}
    written = [path for path in paths if _write(view, draft, path, by_path.get(path), removed)]
    sync_topic_pages(view, draft, [path for path in paths if draft.read(path)])
    for path in written:
        types = (_stated_type(text or "") for text in (draft.original(path), draft.read(path)))
        move_to_folder_of_type(view, draft, path, *types)
    if written:
        more = f" and {len(written) - 1} more" if written[1:] else ""
        details = f"Wrote {counted(len(written), 'article')}"
        if dropped := sum(len(article.dropped) for article in articles):
            details += f"; {counted(dropped, 'sentence')} failed the check"
        draft.describe(actions.ARTICLE, layout.stem(written[0]) + more, f"{details}.")
    else:
        draft.describe(actions.NOTE, "Leave some facts as they are", logged=False)


def _stated_type(text: str) -> str:
    return first_string(read_properties(text)[0].get("type")).casefold()


def _write(
    view: WikiView, draft: Draft, path: str, article: Article | None, removed: Mapping[str, str]
) -> bool:
    """Tells whether the page's prose has changed."""
    if not (text := draft.read(path)):
        return False
    dossier = view.dossier_of(path)
    setting = setting_of(view, path, dossier, removed)
    topic = TopicPage(text, setting)
    page, before = topic.page, topic.page.blocks(kinds.WRITTEN)
    if article:
        # The wiki may have moved on while the model wrote.
        told = {said.address: said for said in article.brief.statements}
        evidence = {
            address: said
            for address, said in view.statements(told).items()
            if said.grounds == told[address].grounds
            and not (said.superseded or kinds.FACT + address[1:] in setting.removed)
        }
        sections = [
            x for x in article.sections if x.role != "lead" or OPENING not in setting.removed
        ]
        if sections and not topic.is_article:
            topic.clear_for_article(dossier)
        writer = ArticleWriter(page, view.language, evidence, view.title, view.resolver(path))
        writer.put(sections, not article.brief.is_revision, setting.removed, setting.linked)
        _fill_properties(view, topic, article, evidence, dossier)
    topic.pass_over(dossier)
    text = topic.revised(dossier, dossier)
    draft.write(path, renumbered(text) if article and not article.brief.is_revision else text)
    return page.blocks(kinds.WRITTEN) != before


def _fill_properties(
    view: WikiView,
    topic: TopicPage,
    article: Article,
    evidence: Mapping[str, Statement],
    dossier: Dossier,
) -> None:
    """Sets the properties of the page's type, unless the user has changed or deleted them."""
    head, filled = topic.page.pieces[0].text, dict(topic.record.filled)
    standing = read_properties(head)[0]
    values: dict[str, Value] = {}
    if (kind := _type_of(head, dossier)) != first_string(standing.get("type")).casefold():
        old, new = (
            view.page_types.of(name).tags for name in (first_string(standing["type"]), kind)
        )
        tags = [tag for tag in strings(standing.get("tags")) if tag not in old]
        values |= {"type": kind, "tags": list(dict.fromkeys((*tags, *new)))}
    for name, sentence in article.properties:
        value, key = label(plain(sentence.text)).rstrip(".")[:LONGEST_PROPERTY], checksum(name)
        is_ours = (
            filled[key][0] == checksum(first_string(standing.get(name)))
            if key in filled
            else name not in standing
        )
        if (
            is_ours
            and value
            and all(
                address in dossier.statements and address in evidence for address in sentence.cites
            )
        ):
            values[name] = _typed(value)
            filled[key] = (checksum(value), *map(short_address, sentence.cites))
    if values:
        topic.page.pieces[0] = Piece(with_properties(head, values))
        topic.record = replace(topic.record, filled=filled)


def _typed(value: str) -> Value:
    """Returns a number or a day as such, so that Bases can sort by it."""
    if re.fullmatch(r"[1-9]\d{0,14}", value, re.ASCII):
        return int(value)
    with suppress(ValueError):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", value):
            return date.fromisoformat(value)
    return value


def plan_undo_articles(
    view: WikiView, draft: Draft, versions: Mapping[str, tuple[str | None, str | None]]
) -> None:
    """Puts back the prose that a commit replaced. It is written again only for new facts."""
    removed = removed_blocks(view, draft)
    paths = []
    for path, (before, after) in versions.items():
        was, became = Page(before or ""), Page(after or "")
        old, new = ({piece.id for piece in each.blocks(kinds.WRITTEN)} for each in (was, became))
        if old == new or not (text := draft.read(path)):
            continue
        dossier = view.dossier_of(path)
        topic = TopicPage(text, setting_of(view, path, dossier, removed))
        _put_back(topic.page, was, new - old, old - new)
        filled = record_of(became).filled.keys() - record_of(was).filled.keys()
        filled &= topic.record.filled.keys()
        topic.page.pieces[0] = Piece(
            without_filled(topic.page.pieces[0].text, topic.record, filled)
        )
        kept = {key: entry for key, entry in topic.record.filled.items() if key not in filled}
        topic.record = replace(topic.record, filled=kept)
        topic.pass_over(dossier)
        draft.write(path, topic.revised(dossier, dossier))
        paths.append(path)
    sync_topic_pages(view, draft, paths)


def _put_back(page: Page, was: Page, added: set[str], replaced: set[str]) -> None:
    def relabelled(mark: re.Match[str]) -> str:
        note = was.footnotes.get(mark[1] or "")
        return page.footnotes.mark(note.body) if note else mark[0]

    emptied = [heading for heading, piece in page.headed() if heading and piece.id in added]
    page.remove(lambda piece: piece.id in added)
    blocks = [
        (
            piece.id,
            Wanted(piece.address, piece.body, (heading,) * bool(heading), bool(piece.marker)),
        )
        for heading, piece in was.headed()
    ]
    order = [block for _, block in blocks]
    for at, (identity, block) in enumerate(blocks):
        if identity in replaced:
            body = MARK.sub(relabelled, block.body)
            page.insert(dataclasses.replace(block, body=body), order[:at], order[at + 1 :])
    page.drop_empty_headings(emptied)
