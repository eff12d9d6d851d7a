"""Offers to have a model write articles for the pages that were made before there were any."""

from wikitend.checks.check import Scope, box, record
from wikitend.core import layout
from wikitend.core.decision import WRITE_OLD_PAGES
from wikitend.core.finding import Finding, finding_id
from wikitend.core.wording import counted
from wikitend.plans.view import WikiView


def findings(view: WikiView, _scope: Scope = None) -> list[Finding]:
    pages_to_write = view.catalog.knowledge.pages_to_write
    waiting = len(pages_to_write(with_old_readings=True)) - len(pages_to_write(False))
    if not waiting or view.decisions.all(WRITE_OLD_PAGES):
        return []
    words = "Write articles for the pages that were made before the upgrade"
    return [
        Finding(
            finding_id("source", WRITE_OLD_PAGES),
            "source",
            (layout.INDEX,),
            f"Write articles for {counted(waiting, 'older page')}?",
            detail="They are lists of facts now. Your model would write them up, a few in each "
            "call and under your daily cap. Until then, a page is written when a new source bears "
            "on it.",
            choices=(box("Write them", record, WRITE_OLD_PAGES, "all", words, ""),),
        )
    ]
