"""The Python API as a whole."""

import inspect

import herdmark


def test_every_public_function_shows_a_signature_with_types():
    public = (getattr(herdmark, name) for name in herdmark.__all__)
    signatures = [inspect.signature(one) for one in public if inspect.isfunction(one)]
    assert signatures and all(one.return_annotation is not one.empty for one in signatures)
