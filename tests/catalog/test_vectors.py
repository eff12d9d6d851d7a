import sqlite3
from contextlib import closing

import numpy as np
import pytest

from wikitend.catalog import vectors
from wikitend.catalog.database import store_setting
from wikitend.catalog.schema import POSITION_BITS, SCHEMA


@pytest.mark.parametrize("dimensions", [16, 100, 512])
def test_the_nearest_chunks_are_those_with_the_fewest_other_signs(dimensions):
    numbers = np.random.default_rng(0).integers(-127, 127, (900, dimensions), np.int8)
    stored = {file << POSITION_BITS: vector for file, vector in enumerate(numbers)}
    neighbours, query = vectors.Neighbours(), numbers[0]

    def expected():
        distances = {id: ((each > 0) != (query > 0)).sum() for id, each in stored.items()}
        cut = sorted(distances.values())[39]
        return [id for id, distance in distances.items() if distance < cut]

    with closing(sqlite3.connect(":memory:")) as db:
        db.executescript(SCHEMA)
        db.executemany(
            "INSERT INTO vectors VALUES (?, ?)", [(i, bytes(v)) for i, v in stored.items()]
        )
        db.executemany("INSERT INTO shelves VALUES (?, 1)", [(shelf,) for shelf in range(4)])
        store_setting(db, "vectors_version", 1)
        assert sorted(neighbours.nearest(db, bytes(query), 40, None)) == expected()

        for file in range(256):  # A whole shelf.
            vectors.remove(db, file)
            del stored[file << POSITION_BITS]
        assert sorted(neighbours.nearest(db, bytes(query), 40, None)) == expected()
