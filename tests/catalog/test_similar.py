from hypothesis import given
from hypothesis import strategies as st

from tests.support.statements import Store, statement


def best(store, text, topic=""):
    [found] = store.find([statement(text, topic)])
    return [said.claim.text for said in found]


def test_the_rival_claim_is_found_in_a_crowded_topic_among_common_words():
    store = Store()
    store.add([statement("It includes twelve species.", "Morwen")])
    store.add([statement(f"Morwen grows at site s{n}.", "Morwen") for n in range(300)])
    store.add([statement(f"Genus g{n} includes {n} species.", f"g{n}") for n in range(300)])
    assert best(store, "Morwen has 15 species.", "Morwen")[0] == "It includes twelve species."


def test_synonyms_inflections_and_unspaced_scripts_meet():
    texts = ["Norvia was established in 1998.", "青木属共有十五种植物。", "Река впадает в озеро."]
    store = Store()
    store.add([statement(text) for text in texts])
    asked = ["It was founded later.", "青木属包括21种", "Длина реки"]
    assert [best(store, text) for text in asked] == [[text] for text in texts]


@given(
    st.lists(st.text() | st.sampled_from(['a" OR "b', "NEAR(x y)", "snake_case x*"]), max_size=6)
)
def test_any_text_finds_itself_until_it_is_removed(texts):
    texts = [f"word{at} {text}" for at, text in enumerate(texts)]
    store = Store()
    store.add([statement(text) for text in texts])
    assert all(text in best(store, text) for text in texts)
    store.remove(list(store.statements))
    assert not any(best(store, text) for text in texts)
    assert store.query("SELECT * FROM similar_counts WHERE count != 0") == []
