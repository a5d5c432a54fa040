"""A short name for some bytes."""

import hashlib


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]


def digest_of(value: object) -> str:
    return digest(repr(value).encode())
