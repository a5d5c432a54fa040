from collections import defaultdict
from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from herdmark.tags.spelling import BLANK, spell


@given(st.integers(0, 2**32))
def test_spelling_adds_up_every_path(seed):
    symbols = [0, 7, BLANK]
    columns = np.zeros((3, 11))  # few enough paths to fit the beam
    columns[:, symbols] = np.random.default_rng(seed).dirichlet([2, 2, 2], 3)
    exact = defaultdict(float)
    for path in product(symbols, repeat=3):
        exact["".join(str(s) for s, _ in groupby(path) if s != BLANK)] += columns[
            range(3), path
        ].prod()
    del exact[""]
    spelt = spell(columns)
    assert {number: spelt.get(number, 0) for number in exact} == pytest.approx(exact, abs=0.004)


@given(st.integers(0, 2**32), st.floats(0, 1))
def test_spelling_that_counts_for_little_loses_little(seed, weight):
    columns = np.random.default_rng(seed).dirichlet([0.02] * 10 + [0.5], 8)
    full, rough = spell(columns), spell(columns, weight)
    assert all(weight * abs(share - rough.get(n, 0)) < 0.02 for n, share in full.items())


def test_a_blank_parts_a_repeated_digit():
    assert spell(np.eye(11)[[2, 2, BLANK, 2, 0]]) == {"220": 1}


def test_more_than_six_digits_are_no_number():
    assert spell(np.eye(11)[:7]) == {}
