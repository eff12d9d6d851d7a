from wikitend.core.claim import Claim, Reading, Topic
from wikitend.core.document import Block, Document
from wikitend.editors.checking import checked

BLOCK = Block("paragraph", "The dam’s 24 turbines ran in 1966–1970.", page=3)


def check(*claims, form="article", topics=()):
    document = Document("raw/a.pdf", "A", "0" * 12, (BLOCK,), form)
    return checked(Reading("model", "A", "", topics, claims), document)


def test_faithful_quote_is_kept_as_the_source_spells_it():
    (claim,) = check(Claim("It has 24 turbines.", "dam's 24  turbines ran in 1966-1970")).claims
    assert (claim.quote, claim.page) == ("dam’s 24 turbines ran in 1966–1970", 3)


def test_invented_quotes_and_figures_are_dropped_and_counted():
    reading = check(Claim("It is tall.", "The dam is tall"), Claim("It has 25.", "24 turbines ran"))
    assert (reading.claims, len(reading.dropped)) == ((), 2)


def test_claim_read_from_a_picture_is_unverified():
    (claim,) = check(Claim("It is tall.", "The dam is tall"), form="picture").claims
    assert not claim.verified


def test_names_lose_markup_and_a_topic_is_no_alias_of_another():
    topics = (Topic("[[Dam]]", "entity", ("Turbine", "Barrage")), Topic("Turbine", "concept"))
    assert check(topics=topics).topics[0] == Topic("Dam", "entity", ("Barrage",))


def test_a_claim_may_take_its_subjects_version_from_the_heading_above():
    block = Block("paragraph", "It knows 201 languages.", headings=("Parrot 3.5",))
    claims = tuple(Claim(f"Parrot {v} knows 201 languages.", block.text) for v in ("3.5", "3.6"))
    document = Document("raw/a.md", "A", "0" * 12, (block,), "article")
    assert "3.5" in checked(Reading("model", "A", "", (), claims), document).claims[0].text


def test_a_wording_with_a_wrong_figure_gives_way_to_its_quote():
    reading = check(Claim("It has turbines.", "24 turbines"), Claim("It ran in 1971.", BLOCK.text))
    assert ([claim.text for claim in reading.claims[1:]], len(reading.dropped)) == ([BLOCK.text], 1)
