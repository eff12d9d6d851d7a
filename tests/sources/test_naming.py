import pytest
from hypothesis import given, provisional

from tests.support.formats import dropped
from wikitend.sources.naming import clean_url, split_title


@pytest.mark.parametrize(
    ("title", "url", "own", "site"),
    [
        ("Прилив — Википедия", "https://ru.wikipedia.org/wiki/Прилив", "Прилив", "Википедия"),
        ("潮汐_百度百科", "https://baike.baidu.com/item/潮汐", "潮汐", "百度百科"),
        ("Weirs | The River Post", "https://trp.example/1", "Weirs", "The River Post"),
        (
            "Setup — sluice 2.1 documentation",
            "https://a.example/",
            "Setup",
            "sluice 2.1 documentation",
        ),
        ("Millpedia - Weirs", "https://millpedia.example/7", "Weirs", "Millpedia"),
        ("Weirs - how they shape rivers", "https://a.example/1", None, ""),
        ("Weirs - Part 2", "https://a.example/1", None, ""),
        ("Weirs - A Short History", "https://a.example/weirs-a-short-history", None, ""),
        ("Minutes - Harbour ReviewState", "", None, ""),
    ],
)
def test_a_title_loses_its_site_and_keeps_its_subtitle(title, url, own, site):
    assert split_title(title, url, "", "") == (own or title, site)


def test_an_address_loses_tracking_and_credentials_but_not_its_query():
    assert (
        clean_url("https://me:pw@A.example/w?v=1&utm_campaign=x&si=2#t")
        == "https://a.example/w?v=1"
    )
    assert clean_url("https://a.example/#/guide") == "https://a.example/#/guide"
    assert clean_url("javascript:alert(1)") == ""


@given(provisional.urls())
def test_cleaning_an_address_twice_changes_nothing(url):
    assert clean_url(clean_url(url)) == clean_url(url)


def test_an_address_holds_no_markup():
    assert clean_url("https://a.org/x?q=![](y)&r=`<b>`") == (
        "https://a.org/x?q=!%5B%5D(y)&r=%60%3Cb%3E%60"
    )


BODY = "The weir at Keld holds back the river, and its sluice is run by SluiceOS.\n\nIt is old.\n"


@pytest.mark.parametrize(
    ("name", "heading", "title"),
    [
        ("keld-weir-and-sluiceos", "", "Keld weir and SluiceOS"),
        ("the-river-s-weirs-2024-05-01", "", "The river's weirs"),
        ("keld-weir-sluice-gear", "Products", "Keld weir sluice gear"),
        ("docs-017-sluice-gear", "Sluice gear", "Sluice gear"),
        ("2024-05-01 Weirs of the north", "", "Weirs of the north"),
        ("Weirs of the north", "Menu", "Weirs of the north"),
        ("scan_0042", "Weirs", "Weirs"),
        ("2024-05-01", "", "2024-05-01"),
    ],
)
def test_a_source_without_a_title_is_named_by_its_file_or_its_heading(
    tmp_path, name, heading, title
):
    text = f"## {heading}\n\n{BODY}" if heading else BODY
    assert dropped(tmp_path, f"{name}.md", text).title == title
