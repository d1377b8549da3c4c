import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
@settings(max_examples=200)
@given(drawn=st.data())
def test_a_quick_seeded_fuzz(name, drawn):
    strategy, check = TARGETS[name]
    check(drawn.draw(strategy))
