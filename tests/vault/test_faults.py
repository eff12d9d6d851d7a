import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "fault", ["kill-plain-renames", "kill+save", "kill+save-first", "save", "ENOSPC", "EACCES"]
)
def test_change_is_whole_or_absent_after_a_fault_at_any_step(fault, tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.writer_faults", fault, tmp_path],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    whole, absent = map(int, done.stdout.split())
    assert whole >= 3
    assert absent >= 10
