"""mend_links.py RECORD: works out the chain as docs/record.md gives it, and stores each link.

Someone who edits a record without the key can do this much. Prints the last hash.
"""
import hashlib
import sqlite3
import struct
import sys

HEAD = ("SELECT name, sql FROM sqlite_schema ORDER BY name", "SELECT * FROM run",
        "SELECT * FROM rules ORDER BY position")


class Text(bytes):
    pass


def encode(value):
    if value is None:
        return b"\5"
    if isinstance(value, int):
        return struct.pack("<Bq", 1, value)
    if isinstance(value, float):
        return struct.pack("<Bd", 2, value)
    return struct.pack("<BQ", 3 if isinstance(value, Text) else 4, len(value)) + value


def step(previous, values):
    return hashlib.blake2b(previous + b"".join(map(encode, values)), digest_size=32).digest()


with sqlite3.connect(sys.argv[1]) as record:
    record.text_factory = Text
    head = [value for query in HEAD for row in record.execute(query) for value in row]
    chain = step(bytes(32), head)
    for row in record.execute("SELECT * FROM entries ORDER BY seq").fetchall():
        chain = step(chain, row[:-1])
        link = int.from_bytes(chain[:8], "little", signed=True)
        record.execute("UPDATE entries SET link = ? WHERE seq = ?", (link, row[0]))
print(chain.hex())
