"""A list of any length as one parameter: `execute(f"... WHERE id {AMONG}", (listed(ids),))`."""

import json
from collections.abc import Iterable

AMONG = "IN (SELECT value FROM json_each(?))"


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))
