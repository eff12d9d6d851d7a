import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.statements import statement
from wikitend.editors.offline.compare import assertions, compare, doubt


def cases(table):
    """A line is `topic | sentence | sentence`."""
    return [tuple(map(str.strip, line.split("|"))) for line in table.strip().splitlines()]


CONFLICTS = cases("""
Lumo | Lumo makes lamps and employs 300 people. | With a workforce of 520, Lumo is the town's largest firm.
Lumo | Lumo, a Danish lighting firm, was established in 1952. | According to its owners, Lumo was set up in 1958.
Henna Voss | Henna Voss (born 1961) is an architect. | Henna Voss was born in 1964 in Turku.
Orsk Mine | The Orsk Mine closed in 1986. | The Orsk Mine was shut down in 1991 after a flood.
Night Ferry | It grossed $52 million at home and $57 million abroad, against a small budget paid by two studios. | It grossed $52 million at home and $61 million abroad, against a small budget paid by two studios.
Kell barrage | The Kell barrage took five years to build. | The Kell barrage took nine years to build.
Norvia | Norvia sold 900 pumps in 2019. | Norvia sold 400 pumps in 2019.
Halden Bridge | The Halden Bridge was opened to traffic in 1932. | The Halden Bridge opened in 1936, after six years of work.
Halden Bridge | The Halden Bridge has a total length of 1,280 m. | The Halden Bridge spans 1,410 m across the fjord.
Halden Bridge | Construction of the Halden Bridge began in 1926. | Work on the Halden Bridge started in 1929.
Mount Orrin | The summit of Mount Orrin is 4,210 m high. | Mount Orrin stands at 4,480 metres.
Tessaly Labs | Tessaly Labs is a Boston-based startup. | Tessaly Labs is headquartered in Denver.
Tessaly Labs | Mara Quinn is the chief executive of Tessaly Labs. | Tessaly Labs is led by CEO Paul Dreyer.
Ivo Marsh | Ivo Marsh died in 1951, aged 67. | Marsh died of pneumonia in 1953.
Lake Senn | Lake Senn is 310 metres deep at its deepest point. | The maximum depth of Lake Senn is 420 metres.
Pellam Dam | The Pellam Dam has an installed capacity of 2,080 MW. | The Pellam Dam can generate 1,345 megawatts.
Aster Probe | The Aster Probe was launched on 5 September 1977. | NASA launched the Aster Probe on 20 August 1977.
Battle of Keld | The Battle of Keld took place in 1314. | The Battle of Keld was fought in 1316.
Corvid | Corvid has 70 billion parameters. | Corvid is a model with 34 billion parameters.
Norvia | Norvia is a small robotics company based in Bergen. | Norvia is headquartered in Oslo.
Blue Pumps | Blue Pumps Inc. was founded in 1999 by Ada Lind. | Ada Lind founded Blue Pumps in 2001.
Project Osprey | Ada Lind leads Project Osprey. | Nils Holm leads Project Osprey.
潮汐科技 | 潮汐科技成立于2015年。 | 潮汐科技成立于2017年。
Morwen | Morwen is a genus of twelve species of shrubs. | Morwen is a genus of 15 species of shrubs.
Kell barrage | The Kell barrage opened in 1966 with 240 MW. | The Kell plant opened in 1967.
Kell barrage | The Kell barrage has a capacity of 240 MW. | The capacity of the Kell barrage is 0.3 GW.
Kell barrage | The Kell barrage opened in 1966 with 240 MW. | The Kell barrage opened in 1968 with 200 MW.
Orsk Tower | The Orsk Tower is 330 metres tall. | The Orsk Tower stands 300 m high.
Orsk Tower | The Orsk Tower is 330 metres tall. | The tower, built of iron, has a height of 900 feet.
Orsk Tower | The Orsk Tower was completed in 1889. | The Orsk Tower was completed in 1891 for the trade fair.
Orsk Tower | The Orsk Tower was designed by Ilse Brandt. | The Orsk Tower was designed by Tomas Weil.
Lake Tam | Lake Tam has a maximum depth of 1,642 metres. | Lake Tam reaches a maximum depth of 1,200 metres.
Lake Tam | Lake Tam is 80–90 m deep. | Lake Tam is about 200 m deep.
Lake Tam | Lake Tam is more than 100 m deep. | Lake Tam is 60 m deep.
Lake Tam | Lake Tam covers 31 square kilometres. | Lake Tam has an area of 45 km².
Velt | Velt has a population of 12,400. | The population of Velt is 18,900.
Velt | Velt has 12,400 inhabitants. | Velt has a population of about 30,000 people.
Velt | The capital of Velt is Arn. | The capital of Velt is Dorum.
Velt | Arn is the capital of Velt. | Dorum is the capital of Velt.
Norvia | Norvia was founded in 1998 by two engineers. | The company was established in 2001.
Norvia | Founded in 1998, Norvia makes pumps. | Norvia was founded in 2001.
Norvia | Norvia was founded in 1998 in Oslo by Ada Lind. | Norvia was founded in 2003.
Norvia | Norvia is headquartered in Bergen. | Norvia is based in Oslo.
Norvia | Norvia employs 1200 people. | Norvia has 450 employees.
Norvia | Norvia was founded by Ada Lind. | Norvia was founded in 1998 by Per Holm.
Ada Lind | Ada Lind was born on 3 March 1901. | Lind was born on March 5, 1901, in Bergen.
Ada Lind | Ada Lind was born in Bergen. | Ada Lind was born in Oslo.
Tolic acid | Tolic acid melts at 120 °C. | The melting point of tolic acid is 300 °F.
Tolic acid | Tolic acid is soluble in water. | Tolic acid is insoluble in water.
Tolic acid | Tolic acid is toxic to cats. | Tolic acid is not toxic to cats.
Tolic acid | Tolic acid is safe for cats. | Tolic acid is poisonous to cats.
Tolic acid | Tolic acid increases blood pressure. | Tolic acid lowers blood pressure.
Tolic acid | Tolic acid doesn't affect sleep. | Tolic acid affects sleep.
Tolic acid | Tolic acid has no effect on sleep. | Tolic acid has an effect on sleep.
Quill | Quill supports transactions. | Quill does not support transactions.
Quill | Quill can run offline. | Quill cannot run offline.
Quill | Quill listens on port 8080 by default. | Quill listens on port 9090 by default.
Quill | Quill was first released in 2015. | Quill was released in March 2017.
Norvia | Ada Lind founded Norvia. | Norvia was founded by Per Holm.
Norvia | Ada Lind is the CEO of Norvia. | The CEO of Norvia is Per Holm.
Tarn | Tarn has two moons. | Tarn has three moons.
Tarn | Tarn has one moon. | Tarn has three moons.
Tarn | The Tarn bridge cost $4.5 million. | The Tarn bridge cost 6 million dollars.
 | Honeybees have five eyes. | Honeybees have three eyes.
 | The Orsk Tower is 330 m tall. | The Orsk Tower is 300 m tall.
青木属 | 青木属共有十五种植物。 | 青木属包括21种植物。
青川 | 青川全长320公里。 | 青川全长约450千米。
青川市 | 青川市の人口は12万人である。 | 青川市の人口は15万人です。
청천시 | 청천시의 인구는 12만 명이다. | 청천시의 인구는 15만 명입니다.
Морвен | Род Морвен включает семнадцать видов. | Род Морвен насчитывает 21 вид.
""")  # noqa: E501

# The rules cannot be sure of these, so they are for a model to judge.
DOUBTFUL = cases("""
Morwen | There are twelve species in the genus Morwen, tall shrubs native to Peru, of which four bear fruit. | Morwen includes 15 species native to Peru.
Morwen | Morwen is a genus of twelve species. | The genus Morwen contains 15 accepted species.
Tarn | Tarn has no magnetic field. | Tarn has a strong magnetic field.
Tarn | A day on Tarn lasts 24.6 hours. | A day on Tarn is 30 hours long.
Tolic acid | Studies show that tolic acid causes thirst. | Tolic acid does not cause thirst.
""")  # noqa: E501

COMPATIBLE = cases("""
Tide Letters | In Tide Letters, volume 32, 2018. | In Tide Letters, volume 38, pages 10–16, 2024.
Norvia | Founded in 1998, Tarnex supplies Norvia. | Norvia was founded in 2001.
Norvia | Norvia owns a mill, which opened in 1950. | Norvia opened in 1970.
Velt | A museum opened in Velt in 1950. | A school opened in Velt in 1970.
Velt | The mayor of Velt is a teacher and was born in 1950. | Velt's doctor is a poet and was born in 1961.
Lake Tam | Lake Tam is 4 m deep near the dam. | Lake Tam is 60 m deep.
Quill | Quill was released in Japan in 2015. | Quill was released in 2013.
Velt | Velt was founded in 1804. | The museum of Velt was founded in 1930.
Norvia | Norvia was founded in 1960. | Norvia founded a charity in 1985.
Norvia | Norvia cut 200 jobs. | Norvia cut 350 jobs.
Ada Lind | Ada Lind finished in 2 hours. | Ada Lind finished in 3 hours.
Mount Orrin | Mount Orrin is 3,870 metres high. | Mount Orrin rises 900 metres above the plateau.
Alchemy | So by the twelfth century, alchemy was a craft. | Up to the 18th century, alchemy was a science.
Keld Trail | The Keld Trail starts at 300 m. | The Keld Trail ends at 900 m.
Quark | The discovery in 1975 of a meson revealed the charm quark. | Before its discovery in 1995, the top quark was a guess.
Halden Bridge | The Halden Bridge is 1,280 m long. | The Halden Bridge has a main span of 900 m.
Keld Race | The Keld Race started on 3 July 2021. | The Keld Race started on 1 July 2022.
Norvia | Norvia launched the Aster in 2019. | Norvia launched the Boreal in 2021.
Ida Yarrow | Ida Yarrow signed in 2019. | Ida Yarrow signed in 2021.
Ilse Brandt | Ilse Brandt designed the Orsk Tower. | Ilse Brandt designed the Kell Viaduct.
Ada Lind | Ada Lind founded Norvia. | Ada Lind founded Tarnex.
Norvia | Norvia acquired Tarnex. | Norvia acquired Pumpkit.
Morwen | Morwen includes 15 species. | Four species of Morwen are endangered.
Morwen | Morwen includes 15 species. | Morwen has four species in Chile.
Morwen | Morwen has nine species in Peru. | Morwen has four species in Chile.
Morwen | The leaves are 5–11 cm long. | The flowers are 2 cm long.
Morwen | The leaves are 5–11 cm long. | The leaves are 2 cm wide.
Morwen | The leaves are 5–11 cm long. | The leaves are 8 cm long.
Morwen | The leaves are green, and 9 cm long. | The pods are green, and 2 cm long.
Morwen | Morwen alba grows to 20 m. | Morwen rubra grows to 8 m.
Morwen | Morwen is found in Peru. | Morwen is found in Chile.
Morwen | Morwen is one of the largest shrubs. | Morwen has 15 shrubs.
Orsk Tower | The Orsk Tower is 330 m tall. | The Orsk Tower is 1,083 ft tall.
Orsk Tower | The Orsk Tower is 330 m tall. | The Orsk Tower is over 300 m tall.
Orsk Tower | The Orsk Tower is 324 m tall. | The Orsk Tower is about 300 m tall.
Orsk Tower | The Orsk Tower is 330 m tall. | The antenna of the Orsk Tower is 24 m tall.
Orsk Tower | The Orsk Tower is 330 m tall. | The Orsk Tower was originally 312 m tall.
Orsk Tower | The Orsk Tower opened in 1889. | The Orsk Tower was built in 1887.
Orsk Tower | The Orsk Tower opened in 1889. | The Orsk Tower opened a restaurant in 1937.
Orsk Tower | The Orsk Tower opened in the 1880s. | The Orsk Tower opened on 6 May 1889.
Velt | Velt has a population of 2.1 million. | Velt has a population of 2,140,526.
Velt | Velt has a population of 15,000. | Velt has a population of 15,234.
Velt | In 1950 Velt had a population of 3,000. | In 2020 Velt had a population of 9,000.
Velt | In 1950, Velt had a population of 3,000. | Velt has a population of 9,000.
Velt | Velt won the cup in 1966. | Velt won the cup in 1970.
Velt | Velt won the national cup final against Arn in 1966. | Velt won the national cup final against Arn in 1970.
Velt | Velt is larger than Arn. | Arn is smaller than Velt.
Velt | Rents in Velt rose by 5%. | Rents in Velt rose to 40%.
Ada Lind | Ada Lind was born in Bergen. | Ada Lind was born in Norway.
Ada Lind | Ada Lind was born in 1901. | Ada Lind died in 1980.
Ada Lind | Ada Lind was born in 1901. | Ada Lind's son was born in 1930.
Norvia | Norvia was founded by Ada Lind and Per Holm. | Norvia was founded by Per Holm.
Norvia | Norvia was founded by Ada Lind. | Norvia was founded by A. Lind.
Water | Water boils at 100 °C. | Water boils at 212 °F.
Water | A litre of water weighs 1,000 g at 4 °C. | A litre of water weighs 965 g at 90 °C.
Water | Water boils at 100 °C. | Water boils at 70 °C on high mountains.
Water | At 4 °C, a litre of water weighs 1,000 g. | At 90 °C, a litre of water weighs 965 g.
Tolic acid | Tolic acid is toxic to cats. | Tolic acid is not toxic to dogs.
Tolic acid | Tolic acid is not safe. | Tolic acid is dangerous.
Tolic acid | Tolic acid is not only bitter. | Tolic acid is bitter.
Tolic acid | Tolic acid may increase blood pressure. | Tolic acid may lower blood pressure.
Tolic acid | High doses increase blood pressure. | Low doses decrease blood pressure.
Tolic acid | It is a myth that tolic acid cures colds. | Tolic acid does not cure colds.
Tolic acid | Many people believe that tolic acid cures colds. | Tolic acid does not cure colds.
Tarn | Tarn was long thought to have two moons. | Tarn has three moons.
Quill | Public files can be read without a key. | Most files can be read with a key only.
Norvia | Ada Lind founded Norvia. | Norvia founded Pumpco.
Orsk Tower | The Orsk Tower is 330 m tall. | The Orsk Tower is 125 m wide.
Quill | Quill supports HTTP. | Quill supports TCP.
Quill | Quill depends on Slate. | Slate does not depend on Quill.
Quill | Quill retries requests. | Quill does not retry requests if the body is large.
Quill | The read timeout is 30 seconds. | The write timeout is 60 seconds.
Quill | The minimum timeout is 30 seconds. | The maximum timeout is 60 seconds.
Quill | Quill 2 allows 10 connections. | Quill 3 allows 50 connections.
Quill | Quill 2 was released in 2015. | Quill 3 was released in 2017.
Quill | Quill accepts encrypted traffic. | Quill accepts unencrypted traffic.
 | The leaves are 5 cm long. | The leaves are 9 cm long.
青川 | 青川全长320公里。 | 青川的支流白河全长45公里。
青川市 | 2010年青川市人口为12万人。 | 2020年青川市人口为15万人。
""")  # noqa: E501

REPEATS = cases("""
Morwen | Morwen includes fifteen species. | Morwen comprises 15 species.
Orsk Tower | The Orsk Tower is 300 metres tall. | The Orsk Tower is 0.3 km high.
Ada Lind | Ada Lind was born on 3 March 1901. | Ada Lind was born on March 3, 1901.
Quill | Quill doesn't retry requests. | Quill does not retry requests.
青川 | 青川全长320公里。 | 青川全长320千米。
""")

SAY_MORE = cases("""
Norvia | Norvia was founded in 1998 by Ada Lind. | Norvia was founded in 1998.
Norvia | Norvia bought Pumpco. | Pumpco bought Norvia.
Norvia | Norvia moved from Oslo to Bergen. | Norvia moved from Bergen to Oslo.
Norvia | Norvia is a pump maker. | Norvia was a pump maker.
Norvia | Norvia has 450 pumps. | Norvia has about 450 pumps.
Norvia | Norvia sold gas in Oslo to Ola in Bergen. | Norvia sold gas in Bergen to Ola in Oslo.
Quill | Quill must retry requests. | Quill may retry requests.
Quill | Quill needs a key and a token. | Quill needs a key or a token.
Quill | Quill is written in C. | Quill is written in C++.
Quill | Quill is the fast parser. | Quill is the fastest parser.
""")


def relation(topic, first, second):
    """The same whichever came first."""
    a, b = statement(first, topic), statement(second, topic)
    forth, back = (verdict and verdict.relation for verdict in (compare(a, b), compare(b, a)))
    assert forth == back
    return forth


@pytest.mark.parametrize("case", CONFLICTS, ids=lambda case: case[2])
def test_claims_that_cannot_both_hold_conflict(case):
    assert relation(*case) == "conflicts with"


@pytest.mark.parametrize("case", DOUBTFUL, ids=lambda case: case[2])
def test_a_likely_conflict_is_left_to_a_model(case):
    topic, *texts = case
    assert relation(*case) is None
    assert doubt(*(statement(text, topic) for text in texts)) >= 0.3


@pytest.mark.parametrize("case", COMPATIBLE, ids=lambda case: case[2])
def test_claims_that_can_both_hold_raise_no_alarm(case):
    assert relation(*case) in (None, "repeats")


@pytest.mark.parametrize("case", REPEATS, ids=lambda case: case[2])
def test_one_fact_in_other_words_is_a_repeat(case):
    assert relation(*case) == "repeats"


@pytest.mark.parametrize("case", SAY_MORE, ids=lambda case: case[2])
def test_a_repeat_never_loses_information(case):
    assert relation(*case) != "repeats"


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("As of 2019, Velt has 12 schools.", "As of March 2024, Velt has 15 schools."),
        ("Velt has 12 schools.", "Velt now has 15 schools."),
        ("Velt has a harbour.", "Velt no longer has a harbour."),
    ],
)
def test_a_stated_change_supersedes_whichever_arrives_first(older, newer):
    a, b = statement(older, "Velt"), statement(newer, "Velt")
    for verdict in (compare(a, b), compare(b, a)):
        assert (verdict.first, verdict.relation, verdict.second) == (
            b.address,
            "supersedes",
            a.address,
        )


def test_a_count_from_another_time_is_no_dispute():
    old = statement("Velt has 12 schools.", "Velt", published="2005-01-13")
    assert not compare(statement("Velt has 15 schools.", "Velt", published="2026-01-13"), old)
    assert compare(statement("Velt has 15 schools.", "Velt"), old).reason == "15 or 12 schools"


def test_a_source_never_supersedes_the_users_correction():
    mine = statement("Velt has 12 schools.", "Velt", corrected=True)
    assert compare(statement("Velt now has 15 schools.", "Velt"), mine).relation == "conflicts with"


def test_a_claim_filed_under_another_topic_conflicts_where_it_names_the_subject():
    genus = statement("Morwen includes 15 species.", "Morwen")
    assert compare(statement("There are twelve species in the genus Morwen.", "Resin"), genus)
    assert not compare(statement("Tessia, a relative of Morwen, has 9 species.", "Tessia"), genus)
    assert not compare(statement("The genus includes 9 species.", "Tessia"), genus)


def test_defaults_of_two_products_are_never_compared():
    def retries(count, scope):
        return statement(f"Requests are retried {count} times by default.", "Retries", scope=scope)

    assert compare(retries(2, "Quill"), retries(3, "Quill")).relation == "conflicts with"
    assert not compare(retries(2, "Quill"), retries(3, "Slate"))
    assert not compare(retries(2, "Quill"), retries(2, "Slate"))
    assert not compare(retries(2, "Quill"), retries(3, ""))


def test_two_figures_in_one_source_are_no_conflict():
    a, b = (statement(f"Velt has {n} schools.", "Velt", path="wiki/sources/A.md") for n in (12, 15))
    assert not compare(a, b)


def passage(text, topic, title, published="", **fields):
    said = statement(text, topic, title=title, published=published)
    return replace(said, claim=replace(said.claim, **fields))


NO_DISPUTES = {
    "one player in two matches": (
        passage("Ida Yarrow scored 23 points for Keld Rovers.", "Ida Yarrow", "Rovers win"),
        passage("Ida Yarrow scored 11 points for Keld Rovers.", "Ida Yarrow", "Rovers lose"),
    ),
    "two years' notices, by date": (
        passage("The Keld Prize awards 12 grants.", "Keld Prize", "Call for entries", "2024-03-01"),
        passage("The Keld Prize awards 15 grants.", "Keld Prize", "Call for entries", "2025-03-01"),
    ),
    "two years' notices, by title": (
        passage("The Keld Prize is worth $500.", "Keld Prize", "Prize for 2024"),
        passage("The Keld Prize is worth $900.", "Keld Prize", "Prize for 2025"),
    ),
    "two years' news": (
        passage("The Keld Fair opened on 3 May 2024.", "Keld Fair", "Crowds", "2024-05-04"),
        passage("The Keld Fair opened on 9 May 2025.", "Keld Fair", "Rain", "2025-05-10"),
    ),
    "guides to two things": (
        passage("Seedlings need 30 cm of space.", "Seedlings", "Growing leeks"),
        passage("Seedlings need 90 cm of space.", "Seedlings", "Growing squash"),
    ),
    "a journal's boilerplate": (
        passage("Received on 3 March 2020; published in 2021.", "Tide Letters", "On eddies"),
        passage("Received on 9 June 2022; published in 2023.", "Tide Letters", "On bores"),
    ),
    "a denial": (
        passage("Norvia has no link to the spill.", "Norvia", "The spill"),
        passage("Norvia denied any link to the spill.", "Norvia", "An inquiry"),
    ),
    "a myth by its label": (
        passage("Keld Mill was built in 1700.", "Keld Mill", "Tales", context="Myth:"),
        passage("Keld Mill was built in 1851.", "Keld Mill", "Mills"),
    ),
    "a myth by its heading": (
        passage("Keld Mill was built in 1700.", "Keld Mill", "Tales", section="Five myths"),
        passage("Keld Mill was built in 1851.", "Keld Mill", "Mills"),
    ),
    "a myth in its words": (
        passage("Myth: Keld Mill was built in 1700.", "Keld Mill", "Tales"),
        passage("Keld Mill was built in 1851.", "Keld Mill", "Mills"),
    ),
    "two lead-ins": (
        passage("Keld Mill opens for 4 hours.", "Keld Mill", "Visits", context="In winter:"),
        passage("Keld Mill opens for 9 hours.", "Keld Mill", "Trips", context="In summer:"),
    ),
    "instructions for two tasks": (
        passage("Run the Keld Mixer for 4 minutes.", "Keld Mixer", "Meringue"),
        passage("Run the Keld Mixer for 9 minutes.", "Keld Mixer", "Brioche"),
    ),
    "steps of two recipes": (
        passage("Rye bread bakes for 40 minutes.", "Rye bread", "Rye bread", form="step"),
        passage("Rye bread bakes for 70 minutes.", "Rye bread", "Dark rye bread", form="step"),
    ),
}


@pytest.mark.parametrize("pair", NO_DISPUTES.values(), ids=NO_DISPUTES)
def test_another_thing_or_occasion_is_no_dispute(pair):
    assert compare(*pair) is compare(*reversed(pair)) is None


def test_what_a_thing_holds_is_disputed_across_the_years():
    a, b = (
        passage(f"The Keld Disc carries greetings in {count} languages.", "Keld Disc", title, year)
        for count, title, year in (
            (55, "A gift to the stars", "2017"),
            (59, "The Keld Disc", "2024"),
        )
    )
    assert compare(a, b).reason == "55 or 59 languages"


def test_two_guides_to_one_thing_can_disagree():
    a, b = (
        passage(f"Leeks need {gap} cm of space.", "Leeks", title, published)
        for gap, title, published in (
            (15, "Growing leeks", "2019"),
            (40, "All about leeks", "2024"),
        )
    )
    assert compare(a, b).reason == "15 cm or 40 cm"


WORDS = sorted({word for case in CONFLICTS + COMPATIBLE for word in " ".join(case).split()})
sentences = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join)


@given(sentences, sentences, st.sampled_from(["", "Velt"]))
def test_any_two_texts_get_one_verdict_in_either_order(start, end, topic):
    relation(topic, f"{start} 12 {end}", f"{start} 15 {end}")
    relation(topic, start, f"{start} {end}")
    assert relation(topic, start, start) in (None, "repeats")


def test_an_accent_that_stands_alone_is_no_word():
    assert relation("Velt", "Velt is \u0301 big.", "Velt is small.") is None


def test_the_quick_test_for_a_listed_attribute_agrees_with_the_full_pattern():
    groups = assertions.WORDS["attributes"].values()
    wordings = [
        wording for group in groups for each in group.values() for wording in each.split("|")
    ]
    for text in (*wordings, *map(str.upper, wordings), *(case[1] for case in CONFLICTS)):
        assert assertions.has_listed(text) == bool(assertions._LISTED.search(text)), text
