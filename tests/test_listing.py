"""The list of depth files on disk."""

import sqlite3
from contextlib import closing, suppress

from herdmark.store.listing import Listed, Listing


def test_its_length_is_known_without_a_scan_even_after_a_folder_fails_midway():
    def files(count):
        yield from (Listed("a", time, 0, "folder", f"{time}.png", None) for time in range(count))
        raise OSError

    with closing(sqlite3.connect("")) as db:
        listing, queries = Listing(db), []
        for count in (3, 0, 4):
            with suppress(OSError):
                listing.add(files(count))
        db.set_trace_callback(queries.append)
        assert len(listing) == 7 and not queries
        assert sum(1 for _ in listing) == 7
