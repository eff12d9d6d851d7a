"""Histories in which the state machine of test_promises.py once found a broken promise."""

import pytest

from tests import test_promises
from tests.pages.test_formatters import other_marks, title_case_headings, wrapped_lines

HISTORIES = {
    "a renamed topic page leaves and returns": [
        ("begin", {2: 0, 4: 0}),
        ("rename_by_hand", 46, True),
        ("leave_and_return", True, 42, "catch up", 4, 81),
    ],
    "a deleted page returns over the one that was made in its place": [
        ("begin", {0: 39, 1: 0, 2: 0}),
        ("tick", 16),
        ("save_an_old_copy", 20, "work a little", 5, 153),
        ("tick", 34),
        ("leave_and_return", True, 51, "read a new clip", 5, 0),
    ],
    "a source is forgotten just after one of its claims was deleted": [
        ("begin", {4: 0, 2: 0, 5: 0}),
        ("edit_block", "delete_block", "c", 53),
        ("edit", "add_property", 0),
        ("command", "forget", 18),
    ],
    "a page is renamed twice, loses a source between, and then the cache goes": [
        ("begin", {1: 226, 3: 0}),
        ("edit", "delete_raw", 35),
        ("edit_block", "delete_block", "dfp", 2),
        ("edit", "move_raw", 16),
        ("mark_private", 16, False),
        ("rename_by_hand", 28, False),
        ("edit", "move_raw", 9),
        ("catch_up",),
        ("rename_by_hand", 58, False),
        ("rebuild",),
    ],
    "an old copy of a page is saved, and renamed before that is seen": [
        ("begin", {0: 0, 5: 201}),
        ("catch_up",),
        ("catch_up",),
        ("tick", 26),
        ("tick", 38),
        ("edit", "delete_page", 1),
        ("rename_by_hand", 31, True),
        ("tick", 23),
        ("save_an_old_copy", 16, "read a new clip", 5, 0),
        ("work_a_little",),
        ("rename_by_hand", 18, False),
    ],
    "a formatter wraps a line in front of a comment's end": [
        ("begin", {4: 223, 1: 113}),
        ("format", wrapped_lines, 1),
    ],
    "a source's page is renamed, and the source is then forgotten": [
        ("begin", {0: 0, 4: 0}),
        ("save_an_old_copy", 39, "read a new clip", 5, 48),
        ("edit_block", "delete_block", "c", 35),
        ("drop", 2, 0, True),
        ("rename_by_hand", 16, True),
        ("edit", "delete_page", 42),
        ("meanwhile", "lose events"),
        ("edit_block", "delete_block", "c", 16),
        ("catch_up",),
        ("rename_by_hand", 56, True),
        ("command", "forget", 14),
    ],
    "a formatter changes a line of an old copy that we have changed since": [
        ("begin", {1: 0, 0: 0, 5: 0}),
        ("drop", 4, 138, False),
        ("command", "rename", 30),
        ("catch_up",),
        ("tick", 51),
        ("mark_private", 34, True),
        ("mark_private", 16, True),
        ("drop", 0, 0, False),
        ("mark_private", 13, False),
        ("edit", "delete_raw", 51),
        ("save_an_old_copy", 38, "read a new clip", 3, 0),
        ("work_a_little",),
        ("work_a_little",),
        ("format", other_marks, 33),
        ("work_a_little",),
    ],
    "with a model, a private source's own page cites a shared one that disputes it": [
        ("begin", {1: 0, 0: 0, 4: 0, 5: 0}),
        ("drop", 4, 67, True),
        ("mark_private", 17, False),
    ],
    "with a model, a source page is renamed just after a claim was corrected": [
        ("begin", {1: 0, 3: 251, 0: 0}),
        ("edit_block", "reword", "c", 6),
        ("command", "rename", 45),
    ],
    "with a model, a passage is gathered that the user reworded on a page since renamed": [
        ("begin", {5: 1, 3: 192}),
        ("mark_private", 48, True),
        ("edit_block", "reword", "c", 27),
        ("save_an_old_copy", 49, "read a new clip", 3, 33),
        ("save_an_old_copy", 30, "read a new clip", 3, 161),
        ("edit", "move_raw", 4),
        ("edit_block", "reword", "c", 15),
        ("mark_private", 27, True),
        ("rename_by_hand", 5, True),
        ("mark_private", 37, False),
        ("format", title_case_headings, 6),
        ("work_a_little",),
        ("edit", "move_raw", 23),
        ("meanwhile", "lose cache"),
        ("leave_and_return", False, 1, "catch up", 4, 34),
        ("mark_private", 5, True),
        ("edit_block", "reword", "c", 53),
        ("edit", "add_property", 8),
        ("save_an_old_copy", 14, "catch up", 5, 50),
        ("rename_by_hand", 35, True),
        ("command", "undo", 18),
        ("drop", 0, 19, True),
        ("rename_by_hand", 47, True),
    ],
    "a fact is deleted just after its page was renamed twice": [
        ("begin", {2: 128, 4: 32}),
        ("edit_block", "delete_block", "dfp", 23),
        ("work_a_little",),
        ("rename_by_hand", 52, True),
        ("drop", 1, 100, False),
        ("rebuild",),
        ("work_a_little",),
        ("rename_by_hand", 16, True),
        ("meanwhile", "lose events"),
        ("rename_by_hand", 1, True),
        ("edit_block", "delete_block", "dfp", 47),
        ("catch_up",),
    ],
    "a page is restored, renamed and loses a fact, and the cache goes": [
        ("begin", {0: 0, 3: 0}),
        ("leave_and_return", True, 0, "catch up", 0, 0),
        ("rename_by_hand", 0, True),
        ("edit_block", "delete_block", "dfp", 1),
        ("meanwhile", "lose cache"),
    ],
    "a page is renamed outside Obsidian and loses a fact, and the cache goes": [
        ("begin", {0: 0, 3: 0}),
        ("rename_by_hand", 0, False),
        ("edit_block", "delete_block", "dfp", 1),
        ("meanwhile", "lose cache"),
    ],
    "a page loses all its facts and is renamed": [
        ("begin", {0: 247, 3: 247}),
        *[("edit_block", "delete_block", "dfp", 0)] * 3,
        ("rename_by_hand", 0, True),
    ],
    **{
        f"a page without sources loses its last block, and {name}": [
            ("begin", {0: 247, 3: 247}),
            ("edit_block", "reword", "dfp", 1),
            *[("edit", "delete_raw", 0)] * 2,
            ("catch_up",),
            ("edit_block", "delete_block", "dfp", 0),
            step,
        ]
        for name, step in (
            ("is renamed", ("rename_by_hand", 0, True)),
            ("the cache goes", ("meanwhile", "lose cache")),
        )
    },
    "with a model, a page is merged into one that a private source named": [
        ("begin", {0: 84, 4: 224, 2: 4, 3: 224}),
        ("edit_block", "delete_block", "dfp", 7),
        ("edit_block", "reword", "c", 24),
        ("command", "merge", 45),
        ("edit_block", "delete_block", "c", 22),
        ("mark_private", 34, False),
    ],
    "with a model, a page that lost facts is merged, and then the cache goes": [
        ("begin", {2: 120, 3: 65}),
        ("edit_block", "delete_block", "dfp", 47),
        ("tick", 14),
        ("drop", 4, 12, False),
        ("format", wrapped_lines, 0),
        ("format", other_marks, 18),
        ("save_an_old_copy", 17, "read a new clip", 1, 2),
        ("rename_by_hand", 21, False),
        ("command", "merge", 37),
        ("rebuild",),
    ],
    "with a model, a merge is undone on a page that has been emptied and filled since": [
        ("begin", {2: 16, 4: 0, 0: 208}),
        ("edit", "delete_raw", 37),
        ("edit_block", "delete_block", "dfp", 9),
        ("edit_block", "delete_block", "dfp", 4),
        ("leave_and_return", False, 50, "catch up", 4, 128),
        ("rename_by_hand", 52, False),
        ("tick", 21),
        ("format", title_case_headings, 22),
        ("rename_by_hand", 32, False),
        ("save_an_old_copy", 4, "nothing", 5, 64),
        ("command", "merge", 34),
        ("command", "forget", 0),
        ("tick", 49),
        ("catch_up",),
        ("tick", 22),
        ("save_an_old_copy", 7, "catch up", 0, 32),
        ("drop", 3, 12, True),
        ("rename_by_hand", 54, True),
        ("command", "remember", 20),
        ("edit_block", "delete_block", "dfp", 0),
        ("edit_block", "reword", "dfp", 52),
        ("command", "merge", 6),
        ("mark_private", 11, True),
        ("catch_up",),
    ],
    "a page is restored, and loses a fact before that is seen": [
        ("begin", {0: 0, 3: 0}),
        ("leave_and_return", True, 0, "catch up", 0, 0),
        ("edit_block", "delete_block", "dfp", 1),
    ],
}


@pytest.mark.parametrize("history", HISTORIES)
def test_the_promises_hold(history):
    with_model = history.startswith("with a model")
    machine = test_promises.PromisesWithAModel() if with_model else test_promises.Promises()
    try:
        for step, *arguments in (*HISTORIES[history], ("catch_up",)):
            getattr(machine, step)(*arguments)
            machine.no_fact_is_gone()
            machine.nothing_private_shows()
    finally:
        machine.teardown()
