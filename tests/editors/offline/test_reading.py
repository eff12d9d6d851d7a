"""The offline editor on single sources, and on a few that are counted together."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.formats import dropped
from tests.support.wiki import clip
from wikitend.editors.checking import checked
from wikitend.editors.offline.reading import Surroundings, alone, read_offline
from wikitend.text.key_terms import analysed


@pytest.fixture
def read(tmp_path):
    """Reads the first of some (title, text) pairs, with the others in the wiki."""

    def read(*clips):
        own, *others = (dropped(tmp_path, "clip.md", clip(*each)) for each in clips)
        terms = [term for other in others for term in analysed(other).terms]

        def uses(key):
            return [term for term in terms if key == term.key or key in term.short_names]

        reading = read_offline(own, Surroundings(analysed(own), uses))
        assert not checked(reading, own).dropped
        return reading

    return read


def subject(reading):
    return next((topic.name for topic in reading.topics if topic.main), None)


def claim_with(reading, words):
    (claim,) = (claim for claim in reading.claims if words in claim.text)
    return claim


CIDER = """I have loved autumn ever since I was small, and my family did too!

Cider is a drink of fermented apple juice, with about 6% alcohol. The flavour of cider depends on
the apples. Most makers blend sharp and sweet fruit for their cider.

## Method

You need these for the cider:

- 10 kg apples
- Yeast

1. Press the apples, and pour the juice into a clean jar.
2. Add the yeast.
3. Leave the cider at 15 °C for three weeks.

Test the bottles with this command:

```sh
gauge --all
gauge --report
```

| Fault | Remedy |
| --- | --- |
| Cloudiness | Rack the cider again after a month |

Subscribe to our newsletter for more of my recipes!
"""


@pytest.mark.parametrize(
    "title",
    ["How to Brew Cider: A Complete Guide", "Cider – A Practical Guide", "Making Cider at Home"],
)
def test_a_guide_keeps_its_subject_steps_and_figures(read, title):
    reading = read((title, CIDER))
    assert subject(reading) == "Cider"
    assert claim_with(reading, "is a drink").defines
    steps = [claim.text for claim in reading.claims if claim.form == "step"]
    assert [step.split()[0] for step in steps] == ["Press", "Add", "Leave"]
    assert claim_with(reading, "10 kg").context == "You need these for the cider:"
    assert claim_with(reading, "10 kg").section == "Method"
    row, code = claim_with(reading, "Cloudiness"), claim_with(reading, "gauge")
    assert (row.form, row.context) == ("row", "Fault | Remedy")
    assert (code.form, code.language, code.text.count("\n")) == ("code", "sh", 1)
    assert not [c for c in reading.claims if "newsletter" in c.text or "loved" in c.text]


def test_a_phrase_of_the_title_beats_its_words_and_a_quoted_reporter(read):
    text = """Dry walls stand without mortar, said Ida Yarrow of the Keld Courier.
Stone for dry walls is sorted by size before any of it is laid.
Ida Yarrow says that the two faces of dry walls lean together by about 8 cm.
Walls that have bulged are taken down to the footing, and repairing them takes a day a metre."""
    assert subject(read(("Building and Repairing Dry Walls", text))) == "Dry walls"


def test_a_recipe_is_about_its_title_though_it_never_says_it(read):
    text = (
        "## Ingredients\n- 2 leeks\n- 1 l stock\n\n## Directions\n1. Slice the leeks.\n2. Simmer."
    )
    reading = read(("Winter Leek Broth", text))
    assert (subject(reading), len(reading.claims)) == ("Winter Leek Broth", 4)


def test_an_essay_with_no_evident_subject_makes_no_topic(read):
    text = "The garden was quiet for most of the year. " * 3 + "A garden needs time."
    assert read(("Things My Garden Taught Me", text)).topics == ()


def test_a_sentence_stays_with_the_one_that_it_leans_on(read):
    text = """Norvolt sells a pump called the Eddy for 400 euros. It lifts water by up to 12 metres.
The company claims that no other pump is as quiet at night."""
    reading = read(("Norvolt", text))
    assert claim_with(reading, "It lifts").text.startswith("Norvolt sells")
    assert claim_with(reading, "claims that").text.startswith("The company claims")


def test_a_label_stays_with_every_sentence_under_it(read):
    text = """Myth: Keld Mill was built in 1700 by a local family. Keld Mill ground gunpowder
for the navy in two wars.
Fact: Keld Mill was built in 1851 by the railway company."""
    reading = read(("Keld Mill", text))
    assert claim_with(reading, "1700").text.startswith("Myth: ")
    assert claim_with(reading, "gunpowder").context == "Myth:"
    assert claim_with(reading, "1851").text.startswith("Fact: ")
    assert not any(claim.defines for claim in reading.claims)


def test_the_definition_is_found_after_a_side_fact_and_praise_is_none(read):
    text = """Kelp is a great choice for anyone with a pond to fill.
Kelp was burnt for soda on these shores until about 1820.
Kelp is a large brown seaweed that grows in cold, shallow water."""
    assert [c.text for c in read(("Kelp", text)).claims if c.defines] == [text.splitlines()[2]]


def test_references_and_unread_text_are_left_out(read):
    text = """Kelp grows by up to 50 cm a day in spring. Kelp obeys the law [unread] at any depth.

## References
Holt wrote the standard work on kelp, in 3 volumes."""
    assert [c.text[:10] for c in read(("Kelp", text)).claims] == ["Kelp grows"]


def news(name, short, act):
    return f"""{name} {act} on the first day of the month.
{short} told the council that the work would cost 3 million pounds.
{short} has held the office for six years, and stands again in the spring.
The plan was put to {short} by a group of traders."""


def test_a_surname_and_a_title_fold_into_the_full_name(read):
    clips = [
        ("Bridge to reopen", news("Mayor Ida Yarrow", "Yarrow", "opened the footbridge")),
        ("Market moves", news("Ida Yarrow", "Yarrow", "moved the market")),
        ("Pool saved", news("Councillors met Yarrow, who", "Yarrow", "saved the pool")),
    ]
    for at in range(3):
        assert [t.name for t in read(*clips[at:], *clips[:at]).topics] == ["Ida Yarrow"]


def test_two_people_of_one_surname_stay_apart(read):
    clips = [
        (f"Story {number}", news(f"{given} Yarrow", "Yarrow", f"opened hall {number}"))
        for number, given in enumerate(["Ida", "Tom", "Ida", "Tom"])
    ]
    (topic,) = read(*clips).topics
    assert (topic.name, topic.aliases) == ("Ida Yarrow", ())
    unsure = ("Pool saved", news("Councillors met Yarrow, who", "Yarrow", "saved the pool"))
    assert read(unsure, *clips).topics == ()


def test_an_acronym_folds_into_what_another_source_spells_out(read):
    short = "The TRB is checked by divers every 2 years. " * 2 + "Silt gathers behind the TRB."
    long = "A tidal range barrier (TRB) holds back the sea. The TRB opens twice a day. " * 3
    (topic,) = read(("Upkeep at sea", short), ("Holding the sea", long)).topics
    assert (topic.name, topic.aliases) == ("Tidal range barrier", ("TRB",))


def test_two_things_of_one_name_keep_their_qualifiers(read):
    planet = ("Mercury (planet)", "Mercury is the smallest planet. It has no moons at all.")
    element = ("Mercury (element)", "Mercury is a metal that is liquid. It boils at 357 °C.")
    assert subject(read(planet, element)) == "Mercury (planet)"
    assert subject(read(element, planet)) == "Mercury (element)"


def test_a_name_that_one_source_mentions_is_no_topic(read):
    text = """The stalls will stand by the river from May, and rents rise by 4%.
Ida Yarrow told the traders so. Yarrow expects the work to take a month."""
    assert read(("Market moves", text)).topics == ()


LANGUAGES = {
    "Gezeitenkraftwerk": (
        "Wie funktioniert ein Gezeitenkraftwerk?",
        "Ein Gezeitenkraftwerk ist ein Wasserkraftwerk, das den Tidenhub des Meeres nutzt. "
        "Das erste Gezeitenkraftwerk wurde im Jahr 1966 in der Bretagne eröffnet. "
        "Die Leistung von einem Gezeitenkraftwerk hängt von der Höhe der Flut ab. "
        "Für ein Gezeitenkraftwerk ist eine Bucht nötig. "
        "Die Kosten des Gezeitenkraftwerks sind hoch.",
    ),
    "Usine marémotrice": (
        "Comprendre une usine marémotrice",
        "Une usine marémotrice est une centrale qui tire son énergie de la force des marées. "
        "La première usine marémotrice a été ouverte en 1966 dans un estuaire. "
        "Le coût de cette usine marémotrice est élevé.",
    ),
    "Приливная электростанция": (
        "Приливная электростанция",
        "Приливная электростанция — это станция, которая использует энергию приливов. "
        "Мощность приливной электростанции зависит от высоты прилива и от площади залива.",
    ),
    "潮汐发电": (
        "一文看懂潮汐发电的原理",
        "潮汐发电是一种利用海水涨落来发电的方式。世界上第一座大型电站在1966年开始潮汐发电。"
        "潮汐发电的成本很高，但是运行时不排放任何废气。",
    ),
    "潮力発電": (
        "5分でわかる潮力発電のしくみ",
        "潮力発電とは、潮の満ち引きを利用して電気をつくる方法である。"
        "潮力発電は1966年にフランスで始まった。潮力発電の費用はまだ高いと言われている。",
    ),
    "조력발전": (
        "조력발전",
        "조력발전은 바닷물의 높이 차이를 이용하여 전기를 만드는 방식이다. "
        "조력발전의 비용은 아직 높지만 연료가 전혀 필요하지 않다.",
    ),
}


@pytest.mark.parametrize("name", LANGUAGES)
def test_other_languages_get_their_subject_and_passages(read, name):
    reading = read(LANGUAGES[name])
    assert subject(reading) == name
    assert len(reading.claims) > 1
    assert reading.claims[0].defines


PIECES = ["Keld Mill ", "is a ", "It ", "Myth: ", "1851", ". ", "\n\n", "\n- ", "\n1. ", "(KM) "]
PIECES += [
    "\n## ",
    "| a | b |\n| - | - |\n| ",
    "潮汐",
    "ไทย",
    "**",
    "：",
    "\n```\n",
    "? ",
    "(",
    "\u200b",
]


@given(
    st.lists(st.sampled_from(PIECES), max_size=8), st.lists(st.sampled_from(PIECES), max_size=80)
)
def test_whatever_is_kept_is_in_the_source_word_for_word(tmp_path, title, pieces):
    text = "Keld Mill stands by the river.\n\n" + "".join(pieces)
    document = dropped(tmp_path, "clip.md", clip(" ".join("".join(title).split()), text))
    reading = read_offline(document, alone(document))
    source = " ".join(document.text.split())
    for claim in reading.claims:
        assert claim.text == claim.quote
        assert " ".join(claim.text.split()) in source
        assert set(claim.topics) <= {topic.name for topic in reading.topics}


@pytest.mark.parametrize("title", ["Barrage", "scan_0042"])
def test_a_text_that_opens_by_defining_something_is_about_it(read, title):
    text = "The **Orvane barrage** is a tidal power station. The Orvane barrage opened in 1966."
    assert subject(read((title, text))) == "Orvane barrage"


def test_a_name_may_be_spelled_like_a_stop_word(read):
    text = (
        "Theresa May spoke at Kestrel Haven, and they haven't forgotten it. Theresa May left early."
    )
    assert subject(read(("Theresa May visits the coast", text))) == "Theresa May"


def test_a_long_guide_keeps_its_instructions_and_labelled_paragraphs(read):
    talk = " ".join(f"A hedge gives much pleasure to {who} all year." for who in "ABCDEFGHIJ")
    method = (
        "Dig a trench as deep as the roots.\n\nThen, spread bark along both sides.\n\n"
        "**Laid, or clipped**: it is a matter of time. Laying takes a whole winter."
    )
    reading = read(("How to Plant a Hedge", "\n\n".join([*[talk] * 4, "## Method", method])))
    for words in ("Dig a trench", "Then, spread", "clipped: it is a matter of time. Laying takes"):
        assert claim_with(reading, words).topics == ("Hedge",)


@pytest.mark.parametrize("word", ["NOT", "ID", "Shift", "Keld file"])
def test_emphasis_keys_and_padded_names_are_no_topics(read, word):
    text = " ".join(f"On day {day} the crew wrote {word} on the hull again." for day in range(30))
    reading = read(*((title, text) for title in ("Spring", "Summer", "Autumn")))
    assert word not in [topic.name for topic in reading.topics if not topic.main]


def test_a_chinese_recipe_is_named_after_its_dish(read):
    steps = "1. 把萝卜切成小块。\n2. 加水煮二十分钟。\n3. 放盐以后盛出来。"
    assert subject(read(("萝卜汤的做法", steps))) == "萝卜汤"


def test_figures_are_a_claim_only_with_words_that_say_what_they_are(read):
    axis = "| | |\n| --- | --- |\n| 2.6170 | 1.40 |\n| J | F |"
    table = "| Year | Litres |\n| --- | --- |\n| 2019 | 340 |"
    reading = read(("Cider", f"{CIDER}\n## Chart\n\n{axis}\n\n## Yield\n\n{table}\n"))
    assert not [claim for claim in reading.claims if claim.section == "Chart"]
    assert claim_with(reading, "340").context == "Year | Litres"


@pytest.mark.parametrize(("asides", "expected"), [(0, "Scurvy"), (150, None)])
def test_a_short_text_needs_fewer_mentions_of_a_word_in_its_headline(read, asides, expected):
    ports = ["Brest", "Cadiz", "Genoa", "Leith", "Malmo", "Porto", "Riga", "Split", "Turku"]
    text = [f"In {port}, {n + 12} sailors fell ill with scurvy." for n, port in enumerate(ports)]
    text += [f"It was then, on day {n}, that they were there." for n in range(asides)]
    title = "Cheap Harbour Remedy Could Finally Banish Scurvy"
    assert subject(read((title, "\n\n".join(text)))) == expected


def filed(reading, name):
    return [claim.text for claim in reading.claims if name in claim.topics]


def test_a_topic_takes_the_passages_about_it_and_not_those_that_only_hold_the_word(read):
    def notes(place):
        return f"""Gravel is a cover of small loose stones for any path.

## Comfrey
Comfrey is a leafy herb whose deep roots bring up potash at {place}.

Comfrey leaves rot down to a liquid feed within {len(place)} weeks.

Cut comfrey to the ground three times in a summer at {place}.

## Paths
Unlike comfrey, gravel needs no care at all once it is laid at {place}.

The path at {place} runs past the sheds, the comfrey, the bins and the gate."""

    reading = read(*((f"Gravel at {place}", notes(place)) for place in ("Keld", "Orsk Head")))
    assert len(filed(reading, "Comfrey")) == 3
    assert not [text for text in filed(reading, "Comfrey") if "gravel" in text or "sheds" in text]


def test_copies_of_one_text_earn_no_page(read):
    text = "\n\n".join(
        f"Keld Harbour takes {n} more boats in the month of the {fish} run."
        for n, fish in enumerate(["herring", "sprat", "mackerel"], 2)
    )
    own = "\n\nThe tide turns twice a day, and the moon is the cause of it. " * 20
    clips = [(title, text + own) for title in ("Notes", "Jottings")]
    assert "Keld Harbour" not in [topic.name for topic in read(*clips).topics if not topic.main]


def test_a_report_gives_whom_it_headlines_only_the_passages_that_name_them(read):
    others = [
        f"Stall {n} was let to a trader from the coast for {n + 40} pounds." for n in range(9)
    ]
    text = news("Ida Yarrow", "Yarrow", "moved the market").replace("\n", "\n\n")
    reading = read(("Yarrow defends market move after row", "\n\n".join([text, *others])))
    assert subject(reading) == "Ida Yarrow"
    assert all("Yarrow" in text for text in filed(reading, "Ida Yarrow"))
    assert claim_with(reading, "Stall 3").topics == ()


@pytest.mark.parametrize("spelling", ["Sub-soiler", "Sub soiler", "Subsoilers"])
def test_spellings_of_one_word_are_one_topic(read, spelling):
    def guide(name):
        return (
            name,
            f"A {name.lower()} is a plough that breaks hard ground. The {name.lower()} is slow.",
        )

    assert subject(read(guide(spelling), guide("Subsoiler"), guide("Subsoiler"))) == "Subsoiler"


def test_a_speakers_words_label_nothing_that_follows_them(read):
    text = 'Yarrow said: "The pool stays open." The council voted to close it by 9 votes to 4.'
    assert claim_with(read(("Pool", text)), "voted").context == ""


def test_a_menu_and_a_pointer_to_a_picture_are_no_facts(read):
    facts = [
        f"Kelp grows {n + 2} cm a day at a depth of {n + 5} metres in spring." for n in range(40)
    ]
    menu = "- Features\n- Read Flipbook\n- Pricing"
    pointer = "The diagram shows how kelp is farmed on 3 ropes."
    reading = read(("Kelp", "\n\n".join([menu, pointer, *facts])))
    assert all(claim.text.startswith("Kelp grows") for claim in reading.claims)


def test_an_article_under_a_sites_share_heading_is_still_read(read):
    assert subject(read(("Cider", f"## Share\n\n{CIDER.replace('## Method', '')}"))) == "Cider"


@pytest.mark.parametrize("layout", ["{n}. {step}\n", "**{n}.** {step}\n\n"])
def test_a_long_procedure_loses_no_step(read, layout):
    facts = "\n\n".join(f"A batch of cider lasts {n} weeks in a cold cellar." for n in range(2, 90))
    steps = [layout.format(n=n, step=f"Turn the bottle on shelf {n}.") for n in range(1, 31)]
    reading = read(("Cider", f"{facts}\n\n## Turning\n\n{''.join(steps)}"))
    assert sum("Turn the bottle" in claim.text for claim in reading.claims) == 30


@pytest.mark.parametrize(
    ("name", "sentence"),
    [
        ("Tide mills", "Tide mills are small watermills that are driven by the ebb of the sea."),
        ("Tidal Range", "Tidal Range is the difference in height between high and low water."),
        ("Kelp", "Despite its size, kelp is an alga that clings to rocks in the sea."),
    ],
)
def test_a_definition_is_found_deep_in_a_source(read, name, sentence):
    asides = [f"The harbour took {n} boats in that year, with {name} in mind." for n in range(5)]
    reading = read((name, "\n\n".join([*asides, sentence])))
    assert [claim.text for claim in reading.claims if claim.defines] == [sentence]


def test_the_name_of_a_series_is_no_subject(read):
    def sheet(name):
        text = f"{name} is a knot that holds under load. Tie the {name.lower()} with wet rope."
        return f"{name} Cheat Sheet", f"{text} This cheat sheet is one of a set of cheat sheets."

    assert subject(read(*map(sheet, ("Bowline", "Reef knot", "Clove hitch")))) == "Bowline"


def test_a_lead_in_is_not_kept_without_what_it_leads_to(read):
    text = f"{CIDER}\n## Suppliers\n\n- Presses are sold by these two firms:\n  - [Keld](https://a.example)\n"
    assert not [claim for claim in read(("Cider", text)).claims if "firms" in claim.text]


def test_a_page_is_named_in_the_basic_case(read):
    text = "Плотина — это стена поперёк реки. Высота плотины равна 20 метрам. У плотины есть шлюз."
    assert subject(read(("Всё о плотине", text))) == "Плотина"


def test_a_post_without_full_stops_still_gives_passages(read):
    line = (
        "sourdough left in the fridge for {} days rises more slowly but gains a much deeper taste"
    )
    reading = read(("a thought", "\n\n".join(["menu", *map(line.format, range(2, 6))])))
    assert [claim.text[:9] for claim in reading.claims] == ["sourdough"] * 4


@pytest.mark.parametrize("stamp", ["", "\n", "{}:{:02}\n", "\n**{}:{:02}** · ", "- [{}:{:02}] "])
def test_a_transcript_without_full_stops_gives_passages_of_whole_words(tmp_path, stamp):
    words = " ".join(
        f"so you know i think the sluice on our pond number {pond} has to be opened before the "
        "frost comes because the ice will crack the boards and then you have to buy new ones"
        for pond in range(40)
    )
    lines = enumerate(textwrap.wrap(words, 38))
    text = "\n".join(stamp.format(*divmod(at * 3, 60)) + line for at, line in lines)
    document = dropped(tmp_path, "talk.md", text)
    reading = read_offline(document, alone(document))
    assert len(reading.claims) > 5 and not checked(reading, document).dropped
    assert all(f" {claim.text} " in f" {words} " for claim in reading.claims)
    assert document.text == words
