"""What each page of one call may cite."""

from wikitend.core import kinds
from wikitend.core.article import Brief
from wikitend.core.claim import Claim, Statement
from wikitend.editors.model.briefing import NumberedEvidence

LAMP = Statement("wiki/sources/Skerry.md", "c-1111111111-aaaa", Claim("Skerry has a lamp.", ""))
QUAY = Statement("wiki/sources/Norhaven.md", "c-2222222222-bbbb", Claim("Norhaven has a quay.", ""))


def test_a_page_may_cite_what_another_pages_prose_cites_unless_the_user_took_it_off():
    revised = Brief("Skerry.md", "Skerry", "place", (), (), cited=(LAMP,), is_revision=True)
    new = Brief("Norhaven.md", "Norhaven", "place", (), ((QUAY,),))
    barred = frozenset({kinds.FACT + LAMP.address[1:]})
    pruned = Brief("Cape.md", "Cape", "place", (), ((QUAY,),), barred=barred)
    evidence = NumberedEvidence([revised, new, pruned])
    assert {*evidence.for_page(new).values()} == {LAMP, QUAY}
    assert {*evidence.for_page(pruned).values()} == {QUAY}
