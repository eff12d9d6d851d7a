import sqlite3
from contextlib import closing

import pytest

from wikitend.app.model_queue.waiting_sources import WaitingSource, WaitingSources
from wikitend.core import places
from wikitend.core.claim import Verdict
from wikitend.core.config import Price
from wikitend.core.durable_store import FILE_NAME, Records, StoreUnusable
from wikitend.editors.model.estimate import SourceSize
from wikitend.llm.batches import Batches
from wikitend.llm.client import Client
from wikitend.llm.endpoint import Endpoint
from wikitend.llm.ledger import spending
from wikitend.llm.request import Prompt

# The files of version 0.1, as it wrote them.
EARLIER_FILES = {
    "answers.sqlite": """
        CREATE TABLE answers (key TEXT PRIMARY KEY, json BLOB NOT NULL);
        CREATE TABLE too_long (key TEXT PRIMARY KEY);
        INSERT INTO answers VALUES ('2283e3bebf74b808993eca94e44ca9ee',
            CAST('"Twice a day."' AS BLOB));
        INSERT INTO too_long VALUES ('0a1b');""",
    "queue.sqlite": """
        CREATE TABLE roster (digest TEXT PRIMARY KEY, json BLOB NOT NULL);
        CREATE TABLE batch (one INTEGER PRIMARY KEY, json BLOB NOT NULL);
        INSERT INTO roster VALUES ('d1', CAST('{"digest":"d1","path":"raw/Å.md","offer":"o1",
            "extent":[900,1],"schema":"Be brief.",
            "tries":2,"parked":true,"reason":"No."}' AS BLOB));
        INSERT INTO roster VALUES ('d2', CAST('{"digest":"d2"}' AS BLOB));
        INSERT INTO batch VALUES (1, CAST('{"asked":{"k":{"digest":"d1","entry":1,
            "pictured":false}},"made":1.0,"id":"msgbatch_0"}' AS BLOB));""",
    "judged/catalog-1a2b3c4d.sqlite": """
        PRAGMA journal_mode = WAL;
        CREATE TABLE judged (pair TEXT PRIMARY KEY, relation TEXT, first TEXT, reason TEXT);
        INSERT INTO judged VALUES ('a b', 'conflicts with', 'a', '1966 or 1967'),
            ('a c', 'is compatible with', NULL, '');""",
    "../../ledger.sqlite": """
        CREATE TABLE calls (id INTEGER PRIMARY KEY AUTOINCREMENT, day TEXT, vault TEXT, source TEXT,
            purpose TEXT, model TEXT, dollars REAL, input_tokens INTEGER, output_tokens INTEGER,
            settled INTEGER DEFAULT 0);
        INSERT INTO calls VALUES (1, '2020-01-01', 'VAULT', '', 'ask', 'm', 0.25, 9, 9, 1);""",
}


@pytest.fixture
def earlier(tmp_path):
    folder = places.vault_data(tmp_path)
    (folder / "judged").mkdir(parents=True)
    for name, script in EARLIER_FILES.items():
        with closing(sqlite3.connect(folder / name)) as db:
            db.executescript(script.replace("VAULT", places.vault_id(tmp_path)))
    return folder


def test_kinds_of_record_are_kept_apart_and_reading_makes_no_file(tmp_path):
    numbers, words = Records(tmp_path, "numbers", int), Records(tmp_path, "words", str)
    assert (numbers.get("a"), numbers.all(), places.user_data().exists()) == (None, {}, False)
    numbers.put_many({"a": 1, "b": 2, "c": 3})
    words.put("a", "one")
    numbers.delete("a")
    assert (numbers.get_many(["a", "b"]), words.all()) == ({"b": 2}, {"a": "one"})


def test_all_that_an_earlier_version_stored_moves_into_one_file(earlier, tmp_path):
    client = Client(tmp_path, Endpoint("m", "", False, 9_000, Price(1, 1)), daily_cap=0)
    assert client.text(Prompt("ask", "Be brief.", "How often?")) == "Twice a day."
    assert client.too_long.get("0a1b")
    assert Batches(client).running
    assert WaitingSources(tmp_path).all() == {
        "d1": WaitingSource(
            "d1", "raw/Å.md", "o1", False, SourceSize(900, 1), "Be brief.", False, 2, True, "No."
        ),
        "d2": WaitingSource("d2"),
    }
    assert Records(tmp_path, "judged", Verdict).all() == {
        "a b": Verdict("a", "conflicts with", "", "1966 or 1967"),
        "a c": Verdict("", "is compatible with", ""),
    }
    assert spending(tmp_path).total == 0.25
    assert [file.name for file in earlier.iterdir()] == [FILE_NAME]


def test_a_move_that_fails_loses_nothing_and_is_made_later(earlier, tmp_path):
    (earlier / "queue.sqlite").write_bytes(b"no database " * 500)
    answers = Records(tmp_path, "answers", str)
    with pytest.raises(StoreUnusable, match=r"queue\.sqlite"):
        answers.all()
    (earlier / "queue.sqlite").unlink()
    assert list(answers.all().values()) == ["Twice a day."]
