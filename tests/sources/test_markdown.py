import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.formats import dropped, rows, steps, texts
from wikitend.core.document import Anchor, cells_in
from wikitend.errors import Unreadable
from wikitend.sources import Unfilled
from wikitend.sources.formats import read_document

HEAD = '---\ntitle: "Tide mill - Millpedia"\nsource: "https://millpedia.example/tide-mill"\n---\n'
BODY = """\
A **tide mill** is driven by the [tide](https://millpedia.example/tide "Tide").[^1]

![](https://millpedia.example/mill.jpg)

The mill at Bréhat

## History

The oldest known one dates from 619.

[^1]: A survey of mills.
"""


def read(text, name="a.md"):
    return read_document(name, text.encode())


def test_a_clip_gives_blocks_with_kind_headings_anchors_and_bold():
    document = read(HEAD + BODY)
    assert (document.title, document.site) == ("Tide mill", "Millpedia")
    assert [(block.kind, block.text, block.headings) for block in document.blocks] == [
        ("paragraph", "A tide mill is driven by the tide.", ()),
        ("caption", "The mill at Bréhat", ()),
        ("heading", "History", ()),
        ("paragraph", "The oldest known one dates from 619.", ("History",)),
        ("footnote", "A survey of mills.", ("History",)),
    ]
    assert document.blocks[0].bold == ("tide mill",)
    assert document.blocks[0].anchors == (Anchor("tide", "https://millpedia.example/tide"),)


@pytest.mark.parametrize(
    ("written", "clean"),
    [
        (r"Eels migrate [[1](#B1)\].", "Eels migrate."),
        (r"Eels migrate \[[2](#B2),[7](#B7)–[9](#B9)\] at night.", "Eels migrate at night."),
        (r"Eels [^1] [^2] migrate \[[^3]\], often.", "Eels migrate, often."),
        (r"Eels migrate \[\] far (;; ), often,,, at night.", "Eels migrate far, often, at night."),
        ("Eels migrate.<sup>[4]</sup> They spawn.<sup>5,6</sup>", "Eels migrate. They spawn."),
        ("It is \x1b[32mgreen\x1b[0m.", "It is green."),
        ("See Fig. [2](#fig2) and [Table 1](#t1).", "See Fig. 2 and Table 1."),
        (
            "An [algae](u) -fed pond ( [small](u) ), *mostly* .",
            "An algae-fed pond (small), mostly.",
        ),
        ("潮汐 [磨坊](u) 是**水磨（古代）**的一种 [^1] 。", "潮汐磨坊是水磨（古代）的一种。"),
        (
            "About 10 <sup>5</sup> tonnes of CO <sub>2</sub> a year.",
            "About 10⁵ tonnes of CO2 a year.",
        ),
        ("Power is $P = a_1 * b_2 * h$ watts.", "Power is $P = a_1 * b_2 * h$ watts."),
        ("From US$5 in [May](u) to US$10.", "From US$5 in May to US$10."),
        ("Call `run()` on a List<String>, or .NET.", "Call run() on a List<String>, or .NET."),
        ("It ==opens== at ~~six~~ seven. %%check%% ^ab12", "It opens at seven."),
        ("See [[Mills|the mills]] and [[Weirs]]. ![[Plan]]", "See the mills and Weirs."),
        ("It passes ![](https://a.example/1.gif) litres.", "It passes [unread] litres."),
        (r"It is ![{\displaystyle x^2}](https://a.example/1.svg) wide.", "It is $x^2$ wide."),
        (
            "Floors of 3*4 and 5*6 metres, (~5) or (~6).",
            "Floors of 3*4 and 5*6 metres, (~5) or (~6).",
        ),
        ("Set `gates = []` first.^[As Holt says.]", "Set gates = [] first."),
        (
            "The 19<sup>th</sup> has 2<sup>n</sup>, or 101<sub>2</sub>.",
            "The 19th has 2^n, or 101₂.",
        ),
        ("It was dated, <sup>14</sup>C being rare.", "It was dated, ¹⁴C being rare."),
        ('It is <span style="display:none">never </span>painted.', "It is painted."),
        ("It passes <math><mn>45</mn></math> litres.", "It passes 45 litres."),
        ("It is\u200e shut.\U000e0041\U000e0042", "It is shut."),
        ("- It was built\n  id:: 64f1c2aa-1111\n  collapsed:: true", "It was built"),
        ("It was ((64f1c2aa-1111-2222-3333-444455557777)) then.", "It was [unread] then."),
        (
            "The wheel turns for about five hours on each well-\ntimed ebb\nat Eling.",
            "The wheel turns for about five hours on each well-timed ebb at Eling.",
        ),
    ],
)
def test_markup_leaves_no_trace_in_the_text(written, clean):
    assert texts(read(written)) == [clean]


def test_every_structure_has_its_kind():
    document = read(
        "# Mills\n\n- [x] one\n  - two\n\n> [!note] Mind\n> It floods.\n\n"
        "```sh\nrun  %%a%%\n```\n\n"
        "$$x^2$$\n\n| Mill | Year |\n|-|-|\n| Eling | 1785 |\n\n"
        "<table><tr><td>Carew<td><p>1801</table>\n\n## Later [¶](#later)\n\nEnd.<!-- no -->"
    )
    assert document.title == "Mills"
    assert [(block.kind, block.text) for block in document.blocks[1:]] == [
        ("item", "one"),
        ("item", "two"),
        ("caption", "Mind"),
        ("quote", "It floods."),
        ("code", "run  %%a%%"),
        ("formula", "x^2"),
        ("header", "Mill | Year"),
        ("table", "Eling | 1785"),
        ("table", "Carew | 1801"),
        ("heading", "Later"),
        ("paragraph", "End."),
    ]
    assert document.blocks[-1].headings == ("Later",)


def test_a_statement_after_an_image_is_no_caption():
    assert texts(read("![](a.png)\n\nThe wheel is six metres high."), "paragraph")


def test_a_stray_tag_does_not_swallow_the_rest():
    assert texts(read("Press the <button> twice.\n\nThen wait."))[-1] == "Then wait."


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + HEAD + BODY,
        (HEAD + BODY).replace("\n", "\r\n"),
        (HEAD + BODY).replace("\n", "\r"),
        unicodedata.normalize("NFD", HEAD + BODY),
        HEAD.replace('"', "").replace("---\n", "---\ntags: a, b\n", 1) + BODY,
        HEAD.replace("tide-mill", "tide-mill?utm_source=news&fbclid=1#top") + BODY,
        HEAD + BODY.replace("https://millpedia.example/mill.jpg", "data:image/png;base64,AAAA"),
    ],
)
def test_however_it_was_saved_it_is_the_same_document(saved):
    assert read(saved) == read(HEAD + BODY)


@pytest.mark.parametrize(
    ("embed", "label"),
    [
        ("![[Pictures/old mill.jpg|300]]", "old mill.jpg"),
        ("![Mill](Pictures/old%20mill.jpg)", "Mill"),
    ],
)
def test_an_image_made_local_is_a_block_and_changes_no_digest(embed, label):
    document = read(HEAD + BODY.replace("![](https://millpedia.example/mill.jpg)", embed))
    (image,) = (block for block in document.blocks if block.kind == "image")
    assert (image.target, image.text) == ("Pictures/old mill.jpg", label)
    assert document.digest == read(HEAD + BODY).digest


def test_steps_code_and_rows_say_what_they_are():
    document = read(
        "3. Open it:\n   - slowly\n4. Shut it.\n\n```python\nshut()\n```\n\n"
        "| Mill | Built | Shut |\n|-|-|-|\n| Eling | | 1936 |\n\n"
        "<table><tr><th rowspan=2>Mill<th colspan=2>Wheel<tr><th>High<th>Wide"
        "<tr><td>Carew<td rowspan=2>5<td>1<tr><td>Pike<td>2</table>"
    )
    assert steps(document) == [(1, 3, "Open it:"), (2, None, "slowly"), (1, 4, "Shut it.")]
    assert [block.language for block in document.blocks if block.kind == "code"] == ["python"]
    assert rows(document) == [
        {"Mill": "Eling", "Built": "", "Shut": "1936"},
        {"Mill": "Carew", "Wheel High": "5", "Wheel Wide": "1"},
        {"Mill": "Pike", "Wheel High": "5", "Wheel Wide": "2"},
    ]


def test_a_row_that_was_put_on_one_line_keeps_its_empty_cells():
    row = read("| A | B | C | D |\n|-|-|-|-|\n| | a\\|b | | |").blocks[-1]
    assert cells_in(" ".join(row.text.split())) == [*row.cells] == ["", "a|b", "", ""]


def test_mdx_loses_its_program_and_keeps_its_code():
    written = (
        "import A from './a'\n\n<A b='c'>\n\nIt turns.{/* no */}\n\n</A>\n\n```\nimport os\n```"
    )
    assert texts(read(written, "a.mdx")) == ["It turns.", "import os"]


@pytest.mark.parametrize(
    ("written", "author", "published"),
    [
        (
            "---\nauthors: [Ida Holt, Bo Lund]\npublish_date: May 2009\n---\n",
            "Ida Holt, Bo Lund",
            "2009",
        ),
        ("---\nauthor: admin\nurl: https://a.example/2009/05/mills\n---\n", "", "2009-05"),
        ("---\ndate: 01/02/2009\ncreated: 2027-01-02\n---\n", "", "2009"),
        ("# Mills\n\nBy Ida Holt | 2009-05-04\n\n", "Ida Holt", "2009-05-04"),
        ("author:: [[Ida Holt]]\nyear:: 2009\n\n", "Ida Holt", "2009"),
        ("By 2009 the mill was shut.\n\n", "", ""),
    ],
)
def test_author_and_date_are_found_wherever_a_clip_gives_them(written, author, published):
    document = read(f"{written}It turns.")
    assert (document.author, document.published) == (author, published)


def test_the_digest_follows_the_words_alone():
    assert read(BODY).digest == read(HEAD + BODY).digest != read(BODY.replace("619", "620")).digest


def test_a_large_data_uri_enters_no_block(tmp_path):
    document = dropped(
        tmp_path, "A.MD", f"{HEAD}![](data:image/png;base64,{'QUJD' * 500_000})\n\n{BODY}"
    )
    assert document.digest == read(BODY).digest
    assert "QUJD" not in repr(document)


def test_invalid_properties_still_give_title_address_and_author():
    document = read(
        '---\ntitle: "Paths like C:\\Users: a guide"\nsource: https://a.example/p?id=3&utm_medium=x\n'
        'author:\n  - "[[Ann Reed]]"\npublished: 4 March 2021\nprivate: true\n---\nText.'
    )
    assert document.title == r"Paths like C:\Users: a guide"
    assert (document.url, document.author) == ("https://a.example/p?id=3", "Ann Reed")
    assert (document.published, document.private) == ("2021-03-04", True)


@pytest.mark.parametrize("content", ["", " \n", "\ufeff", HEAD, HEAD + "\n\n"])
def test_a_file_without_a_body_waits(tmp_path, content):
    with pytest.raises(Unfilled):
        dropped(tmp_path, "a.md", content)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("It failed. See https://help.obsidian.md/web-clipper/troubleshoot", "error message"),
        ("Sign in to continue reading.\n\nEmail\n\nForgot password?", "login wall"),
        ("Web Clipper requires Obsidian 1.7.2 or above.", "update Obsidian"),
        ("请登录后查看全文", "login wall"),
        ("Verifying you are human. This may take a few seconds.", "browser check"),
        ("# 404 Not Found", "error page"),
        ("![](a.png)", "only images"),
    ],
)
def test_a_clip_without_its_article_names_the_cause(body, cause):
    with pytest.raises(Unreadable, match=cause):
        read(HEAD + body)


def test_an_article_about_signing_in_is_no_wall():
    prose = "The portal lists every mill that is open to visitors, with its tides and its hours. "
    assert read(f"{HEAD}Sign in to view the map.\n\n{prose * 5}").form == "article"


@pytest.mark.parametrize("path", ["/etc/hosts", "/bin/sh", "/usr/"])
def test_a_path_after_marked_up_words_keeps_its_space(path):
    assert read(f"**Copy** {path} first.").blocks[0].text == f"Copy {path} first."


def test_one_line_without_properties_is_a_note():
    note = read("Ask about the sluice gate", "raw/Gate.txt")
    assert (note.form, note.title) == ("note", "Gate")
    assert read(HEAD + "Ask about the sluice gate").form == "article"


def test_indented_plain_text_is_prose():
    assert texts(read("    The mill\n    turns.\n", "a.txt"), "paragraph") == ["The mill turns."]


def test_a_paragraph_for_each_cue_is_running_text_and_a_list_of_short_lines_is_not():
    cues = [
        "We open the sluice in the",
        "autumn before the first frost",
        "cracks all of its boards",
    ]
    turn = "Ida: " + " ".join(cues)
    assert texts(read("\n\n".join(["Ida: " + cues[0], *cues[1:]] * 5))) == [turn] * 5
    for lines in (["rye flour", "sea salt"] * 9, ["Open the sluice before the frost"] * 18):
        assert texts(read("\n\n".join(lines))) == lines


def test_a_pasted_transcript_loses_its_times_and_an_agenda_keeps_them():
    transcript = read("".join(f"**0:{n}5** · We grind grain.\n\n" for n in range(4)))
    assert (transcript.form, texts(transcript)) == ("transcript", ["We grind grain."] * 4)
    assert texts(read("".join(f"1{n}:00 Tour\n\n" for n in range(4))))[0] == "10:00 Tour"


def test_a_password_is_masked_by_the_name_of_its_column():
    document = read("Site,Password\nmills.example,Tr0ub4dor&3x\n", "a.csv")
    assert document.has_secret
    assert "Tr0ub" not in repr(document)


def test_a_secret_is_masked_in_every_field():
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    document = read(f"---\ntitle: {key}\n---\n# {key}\n\n**{key}** [a](https://a.example/?t={key})")
    assert document.has_secret
    assert "a1B2" not in repr(document)


PIECES = [
    *"*_`$[]()<>#|!-=%^\\ \n\x01\x02",
    "a",
    "水",
    "[^1]",
    "<b>",
    "</table>",
    "<tr>",
    "<sup>",
    "<td>",
    "<table>",
    "<math>",
    "1. ",
    "```",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_any_text_gives_clean_blocks_or_a_cause(text):
    try:
        document = read(text)
    except Unreadable as error:
        assert str(error).startswith("It ")
        return
    for block in document.blocks:
        assert block.text.strip()
        assert unicodedata.is_normalized("NFC", block.text)
        assert not set(block.text) & set("\x01\x02\x03")


@given(st.lists(st.from_regex("[a-z]{1,9}", fullmatch=True), min_size=1), st.data())
def test_markup_and_wrapping_change_no_word(words, data):
    forms = st.sampled_from(["{} ", "{}\n", "**{}** ", "*{}* ", "[{}](u) ", "`{}` ", "{}[^1] "])
    written = "".join(data.draw(forms).format(word) for word in words)
    assert texts(read(written)) == [" ".join(words)]


@pytest.mark.parametrize("opening", ["```", "```markdown", "<!--\nSaved today\n-->\n\n````md"])
def test_a_page_that_was_saved_inside_one_fence_reads_like_the_page(opening):
    page = "# Tide mills\n\nA tide mill is driven by the tide.\n\n  ```sh\n  grind\n  ```\n"
    fence = "`" * opening.count("`")
    assert read(f"{HEAD}{opening}\n{page}{fence}\n").blocks == read(HEAD + page).blocks


def test_code_at_both_ends_of_a_note_is_no_wrapping():
    note = "```\n# grind\n\ngrind --fine\n```\n\n## Then\n\nSift the flour while it is still warm."
    kinds = [block.kind for block in read(note + "\n\n```\nsift\n```\n").blocks]
    assert kinds == ["code", "heading", "paragraph", "code"]


def test_readwise_metadata_counts_as_properties_and_is_no_text():
    listed = (
        "## Metadata\n- Author: [[Mill Society]]\n- Full Title: Tide mills\n- Document Tags: x\n"
        "- Summary: On mills.\n- URL: https://mills.example/tide\n\n## Full Document\n"
    )
    document = read(f"---\nsource: readwise\n---\n{listed}A tide mill is driven by the tide.\n")
    about = (document.title, document.author, document.url, document.description)
    assert about == ("Tide mills", "Mill Society", "https://mills.example/tide", "On mills.")
    assert [block.text for block in document.blocks] == ["A tide mill is driven by the tide."]


@pytest.mark.parametrize(
    ("written", "heading"),
    [
        (r"\## Tides", "Tides"),
        (r"\# Tides", "Tides"),
        (r"\# of mills", "# of mills"),
        ("#1 in C# today", "#1 in C# today"),
    ],
)
def test_a_heading_loses_the_marks_that_its_site_showed(written, heading):
    document = read(f"{HEAD}The mill is old.\n\n## {written}\n\nThe wheel turns on each ebb.\n")
    assert document.blocks[-1].headings == (heading,)


def test_code_that_opens_with_a_slash_or_dash_keeps_the_space_before_it():
    text = "It is at `/var/lib` by default; pass **one** `-d` to move it."
    assert read(text).text == "It is at /var/lib by default; pass one -d to move it."


@pytest.mark.parametrize(
    ("name", "opening", "title"),
    [
        ("a.md", "---\ntitle: Mills &amp; Ponds\n---", "Mills & Ponds"),
        ("a.md", "---\ntitle: The mill&amp;#39;s Q&notes\n---", "The mill's Q&notes"),
        ("a.md", "---\ntitle: '## Mills'\n---", "Mills"),
        ("a.md", "# Mills &amp;amp; Ponds", "Mills & Ponds"),
        ("Mills &amp; Ponds.txt", "", "Mills & Ponds"),
        ("# tide mills.md", "# # tide mills", "tide mills"),
        ("# of mills.md", "", "# of mills"),
        ("a.md", "##\xa0Tide mills today", "Tide mills today"),
        ("a.txt", "#\u3000Tide mills today", "Tide mills today"),
    ],
)
def test_a_title_is_free_of_escapes_and_heading_marks(name, opening, title):
    assert read(f"{opening}\n\nThe mill opened in 1851.\n", name).title == title


@pytest.mark.parametrize(
    "figure",
    [
        "![](https://a.example/m.jpg)The wheel is seen from the dam (Ann Lee, 2020)",
        "[![](https://a.example/m.jpg)](https://a.example)The wheel is seen from the dam (Ann Lee)",
        "![](https://a.example/m.jpg)\n*The wheel is seen from the dam, by Ann Lee in 2020*",
    ],
)
def test_a_caption_is_not_joined_to_the_line_after_it(figure):
    document = read(f"It is old.\n{figure}\nThe mill opened in 1851.\n")
    assert texts(document, "paragraph") == ["It is old.", "The mill opened in 1851."]
    assert texts(document, "caption")[0].startswith("The wheel is seen")
