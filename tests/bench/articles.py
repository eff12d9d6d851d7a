"""Measures the articles of a vault that a model has written, and samples sentences for a judge.

python -m tests.bench.articles VAULT [--sample 100]
"""

import argparse
import random
import re
import statistics
from pathlib import Path

from wikitend.app.workspace import Workspace
from wikitend.core import kinds
from wikitend.core.layout import OVERVIEW
from wikitend.markdown.blocks import plain
from wikitend.markdown.links import links_in
from wikitend.markdown.properties import read_properties
from wikitend.markdown.splice import Page
from wikitend.pages.page_kinds import is_topic_page
from wikitend.pages.prose import kept_sentences


def topic_pages(root):
    paths = (file.relative_to(root).as_posix() for file in sorted(root.glob("wiki/**/*.md")))
    return {path: Page((root / path).read_text()) for path in paths if is_topic_page(path)}


def prose_share(page):
    """Of the Markdown between the properties and the footnotes, what a model wrote."""
    body = [piece for piece in page.pieces[1:] if not piece.label]
    written = sum(len(piece.text) for piece in body if piece.kind in kinds.WRITTEN)
    return written / sum(len(piece.text) for piece in body)


def sentences(root, path, page):
    found = []

    def with_source(note):
        """Adds the author and date, which a sentence may give."""
        source = root / f"{links_in('', note.body)[0].target}.md"
        properties = read_properties(source.read_text())[0]
        about = ", ".join(str(properties.get(name) or "?") for name in ("author", "published"))
        return f"(author and date: {about}) {plain(note.body)}"

    def note(markdown):
        notes = list(map(with_source, page.footnotes.of(markdown)))
        is_inference = re.search(r"(?<!\*)\*(?!\*)|\*\*\*", markdown)
        told = plain(markdown) + " (part is marked as an inference)" * bool(is_inference)
        found.append((Path(path).stem, told, notes))
        return True

    for piece in page.blocks(kinds.WRITTEN):
        if piece.body.startswith("|"):  # A row counts as one sentence.
            header, _, *rows = piece.body.splitlines()
            for row in rows:
                note(f"{header} → {row}")
        elif "```" not in piece.body:
            kept_sentences(piece, note)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vault", type=Path)
    parser.add_argument("--sample", type=int, default=0, help="print so many sentences")
    args = parser.parse_args()
    pages = topic_pages(args.vault)
    articles = {path: page for path, page in pages.items() if page.blocks(kinds.PARAGRAPH)}
    if args.sample:
        articles[OVERVIEW] = Page((args.vault / OVERVIEW).read_text())
        everything = [
            each for path, page in articles.items() for each in sentences(args.vault, path, page)
        ]
        for title, sentence, notes in random.Random(1).sample(everything, args.sample):
            print(
                f"Page: {title}\nSentence: {sentence}", *(f"  - {n}" for n in notes), "", sep="\n"
            )
        return

    ws = Workspace(args.vault)
    ws.catalog.refresh()
    shown = {
        path: {a for piece in page.pieces if piece.id for a in page.footnotes.cited(piece.text)}
        for path, page in pages.items()
    }
    knowledge = ws.catalog.knowledge
    claims = [{s.address for s in knowledge.statements_on(x.path)} for x in knowledge.sources()]
    cited = set().union(*shown.values())
    uncited = set().union(*claims) - cited
    repeats = [v.ends for _, v in knowledge.verdicts(uncited) if v.relation == "repeats"]
    stranded = uncited.difference(*(ends for ends in repeats if cited.intersection(ends)))
    reach = sorted(sum(bool(own & each) for each in shown.values()) for own in claims)
    shares = list(map(prose_share, articles.values()))
    print(f"{len(claims)} sources, {len(pages)} topic pages, {len(articles)} of them articles")
    print(f"Claims on no topic page: {len(stranded)} of {sum(map(len, claims))}")
    print(f"Claims that are not cited, but repeat one that is: {len(uncited - stranded)}")
    for said in knowledge.statements(stranded).values():
        print(f"  {said.claim.text} ({'; '.join(said.claim.topics)})")
    print(f"Topic pages that cite each source: {reach}")
    print(f"Prose as a share of an article: median {statistics.median(shares):.0%}")
    ws.close()


if __name__ == "__main__":
    main()
