"""Reads from the wiki which shared sources speak of which topics. Private material is left out."""

from collections import Counter, defaultdict
from functools import partial

from wikitend.core import layout
from wikitend.core.claim import Statement
from wikitend.markdown.inert import linkable
from wikitend.markdown.properties import first_string, read_properties
from wikitend.pages.coverage import Coverage, SourceBrief, TopicBrief
from wikitend.pages.evidence import Evidence, Source, evidence_in
from wikitend.plans.view import WikiView
from wikitend.privacy.gate import Gate
from wikitend.text.dates import iso_date
from wikitend.text.names import name_key
from wikitend.text.terms import terms_in


def may_be_summed_up(gate: Gate, path: str) -> bool:
    return linkable(path) and not layout.within(path, layout.ARCHIVE) and gate.visible(path)


def read_coverage(view: WikiView, gate: Gate) -> Coverage:
    is_shown = partial(may_be_summed_up, gate)
    sources, claims, main = [], defaultdict[str, dict[str, list[Statement]]](dict), set()
    definitions: dict[str, list[Statement]] = defaultdict(list)
    for source in view.catalog.knowledge.sources():
        if not is_shown(source.path):
            continue
        text = view.text(source.path)
        evidence = evidence_in(source.path, text)
        sources.append(_brief(source, text, evidence, gate))
        for said in evidence.contributions:
            standing = [each for each in said.statements if not each.superseded]
            if standing and (page := view.page_of(said)):
                claims[page].setdefault(source.path, []).extend(standing)
                definitions[page] += (
                    each
                    for each in standing
                    if each.claim.defines and each.claim.topic == said.topic.name
                )
                if said.topic.main:
                    main.add((page, source.path))
    topics, shown = {}, {source.path for source in sources}
    for page in filter(is_shown, sorted(claims)):
        title = view.title(page)
        about = frozenset(source for source in claims[page] if (page, source) in main)
        ranked = sorted(definitions[page], key=lambda said: _as_definition(said, title, about))
        definition = next((x for x in ranked if gate.text(x.path, x.claim.text)), None)
        mentions = len(claims[page])
        if mentions == 1:  # Only then is it asked for.
            mentions = len({link.source for link in view.catalog.backlinks(page)} & shown)
        topics[page] = TopicBrief(page, title, claims[page], about, definition, mentions)
    return Coverage(sources, topics)


def _brief(source: Source, text: str, evidence: Evidence, gate: Gate) -> SourceBrief:
    ingested = iso_date(first_string(read_properties(text)[0].get("ingested")))
    is_named = source.short_name.removesuffix(f" {source.published[:4]}") in source.author
    byline = source.short_name if is_named else source.published[:4]
    summary = (
        "" if source.editor.startswith("offline") else gate.text(source.path, evidence.summary)
    )
    said = (each.claim.text for each in evidence.statements if each.claim.form != "code")
    words = Counter(word for part in (source.title, source.title, *said) for word in terms_in(part))
    return SourceBrief(
        source.path, source.title, byline, source.published, ingested, summary, words
    )


def _as_definition(said: Statement, title: str, main_sources: frozenset[str]) -> tuple[object, ...]:
    names_it = name_key(title) in name_key(said.claim.text[:120])
    return not said.corrected, not names_it, said.path not in main_sources, said.position, said.path
