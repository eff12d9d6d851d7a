import random

from hypothesis import given, settings
from hypothesis import strategies as st

from wikitend.markdown.inert import flowchart
from wikitend.plans.clusters import FEWEST_SOURCES, divide


@settings(max_examples=15)
@given(st.integers())
def test_subjects_that_stand_apart_keep_their_clusters_as_sources_arrive(seed):
    chance, links, earlier, made = random.Random(seed), {}, {}, 0
    for number in range(60):
        subject = number % 4
        topics = {f"{subject}-{n}" for n in (0, 1, *chance.sample(range(2, 6), 3))}
        topics |= {f"{chance.randrange(4)}-5"} if chance.random() < 0.2 else set()
        links[f"{subject}/{number}"] = dict.fromkeys(topics, 1.0)
        clusters = divide(links, earlier)
        made += sum(name is None for name, _ in clusters)
        earlier = {name or min(sources): sources for name, sources in clusters}
    assert made == 4
    assert all(len({source[0] for source in sources}) == 1 for sources in earlier.values())


@given(st.lists(st.dictionaries(st.sampled_from("abcdefgh"), st.floats(0.1, 5)), max_size=20))
def test_clusters_never_overlap_and_a_second_division_changes_nothing(topics):
    links = {str(number): each for number, each in enumerate(topics)}
    first = {str(at): sources for at, (_, sources) in enumerate(divide(links, {}))}
    assert sum(map(len, first.values())) == len(set().union(*first.values()))
    assert all(len(sources) >= FEWEST_SOURCES for sources in first.values())
    assert dict(divide(links, first)) == first


@given(st.text(), st.text())
def test_a_name_stays_a_label_on_the_map(name, tie):
    lines = flowchart({1: name, 2: "end"}, {(1, 2): tie}, ()).splitlines()
    assert len(lines) == 6 and lines[2].count('"') == 2
    assert not set("<>`%[]{}|") & set(lines[2])
