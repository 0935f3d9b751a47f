from hypothesis import given
from hypothesis import strategies as st

from powerprior_workbooks.formula.addresses import Area
from powerprior_workbooks.xlsx.cell_maps import CellMap

PLACES = st.tuples(st.integers(1, 6), st.integers(1, 6))


@given(st.lists(st.tuples(PLACES, st.integers())))
def test_a_map_holds_what_a_dict_would_in_whatever_order_it_is_filled(cells):
    found, area = CellMap(), Area("", 2, 3, 5, 4)
    for place, value in cells:
        found[place] = value
    expected = dict(cells)
    assert (dict(found), len(found)) == (expected, len(expected))
    assert all(found.get(x) == expected.get(x) for x in Area("", 1, 1, 7, 7).places())
    assert dict(found.within(area)) == {x: expected[x] for x in area.places() if x in expected}
