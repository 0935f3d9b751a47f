import random

import pytest

from powerprior_cli import printing
from powerprior_workbooks.sections.endpoints.base import GivenStudy
from powerprior_workbooks.templates import TEMPLATES
from support.templates import EDGES, counts, example, live, random_counts

GRID = TEMPLATES["discount-grid"]


@pytest.fixture
def book(office):
    with live(office, "discount-grid") as book:
        yield book


def test_the_stored_example_is_the_tutorials_table():
    values = example("discount-grid").values
    means = [19 / 42, 35 / 67, 51 / 92, 67 / 117, 83 / 142]
    assert values["posterior_means"][:6] == pytest.approx([*means, None])
    sds = [0.07590, 0.06057, 0.05154, 0.04554, 0.04121]
    assert values["posterior_sds"][:5] == pytest.approx(sds, abs=5e-6)
    assert values["patients_borrowed"][:6] == [0, 25, 50, 75, 100, None]
    assert values["conclusions"][:5] == ["Not above"] * 2 + ["Above"] * 3
    assert values["answer"].startswith("If history counts at 50% weight, the control rate is")


@pytest.mark.parametrize("edition", ["portable", "addin"])
def test_a_benchmark_is_not_made_up_for_real_data(edition):
    values = GRID.build(edition, current=GivenStudy(12, 30), history=[GivenStudy(45, 60)]).values
    assert values["benchmark"] is None
    assert set(values["probs_above"]) == set(values["conclusions"]) == {None}
    assert values["posterior_means"][2] == pytest.approx(35.5 / 62)


def test_libreoffice_agrees_with_the_library_on_seeded_and_edge_inputs(book):
    generator = random.Random(1)
    seeded = [random_counts(generator, generator.randint(1, 8)) for _ in range(25)]
    for inputs in [*seeded, *EDGES, counts((18, 40), (0, 0))]:
        book.given(
            **inputs,
            discounts=[1, None, 0, *(generator.random() for _ in range(generator.randint(0, 7)))],
            chosen_discount=generator.random(),
            benchmark=generator.choice([None, 0, 1, generator.random(), generator.random()]),
            level=generator.choice([0.8, 0.95, 0.999]),
        )
        assert book.differences() == [], inputs
        assert book.failed_checks() == {}, inputs
        assert book.errors() == [], inputs


def test_it_says_where_the_conclusion_changes_whatever_the_order_of_the_grid(book):
    book.given(**counts((12, 30), (45, 60)), discounts=[1, 0.2, None, 0, 0.5])
    assert "changes between discounts 0.2 and 0.5." in book["conclusion_line"]
    assert (
        "same at every discount in the grid: “above”"
        in book.given(benchmark=0.1)["conclusion_line"]
    )


def test_warnings_come_and_go(book):
    def shown():
        return {name for name in ("gap", "zero", "duplicate") if book[f"{name}_warning"]}

    assert shown() == {"gap"}
    book.given(hist_events=[47], discounts=[0.5, 1, 0.5])
    assert shown() == {"zero", "duplicate"}
    book.given(**counts((10, 1000), (50, 1000)), discounts=[0, 1])
    assert shown() == {"gap"}


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"current_events": 50}, "Current events must be no more than the patients"),
        ({"current_events": 7.5}, "Current events must be a whole number"),
        ({"current_total": "40"}, "Current patients must be a whole number"),
        ({"discounts": [0, 50]}, "A discount must be a number from 0 to 1"),
        ({"discounts": [None]}, "A discount must be given in at least one row"),
        ({"hist_events": [64, 10]}, "Historical patients must be a whole number"),
        ({"hist_total": [100, 20]}, "Historical events must be a whole number"),
    ],
)
def test_a_pasted_mistake_is_named_and_hides_the_results(book, inputs, message):
    assert message in book.given(**inputs)["input_message"]
    assert set(book["posterior_means"]) == {book["answer"]} == {None}


def test_the_charts_follow_spare_rows(book):
    book.given(discounts=[0.5, 0, 1, None, None, None, None, None, None, 0.1])
    assert book["plot_discounts"] == [0, 0.1, 0.5, *[1] * 7]
    assert book["plot_means"][1] == pytest.approx(25.4 / 52)
    assert [book[f"curve_{place}_label"] for place in range(1, 6)] == ["0", "0.1", "0.5", "1", " "]
    assert len(set(book["curve_5_x"])) == 1


def test_a_shift_is_judged_only_against_a_change_that_the_user_gave():
    rare = {"current": GivenStudy(2, 200), "history": [GivenStudy(50, 1000)]}
    moves = "Borrowing moves the estimate by up to 2.9 percentage points"  # 53/1202 less 3/202
    assert GRID.build("portable", **rare).values["change_line"] == f"{moves}."
    judged = GRID.build("portable", **rare, meaningful_change=0.01).values
    assert judged["change_line"].startswith(f"{moves}: enough to matter")


def test_it_warns_when_the_main_discount_is_not_in_the_grid(book):
    assert not book["main_warning"]
    assert "not in the grid" in book.given(discounts=[0, 0.25])["main_warning"]


def test_a_symmetric_posterior_is_not_above_its_centre(book):
    book.given(**counts((20, 40), (500, 1000)), benchmark=0.5)
    assert set(book["conclusions"]) == {"Not above", None}


def test_rare_events_are_printed_with_their_digits():
    built = GRID.build("portable", current=GivenStudy(1, 15_000), history=[GivenStudy(12, 60_000)])
    assert " 0.000133 " in printing.report(built)  # 2/15002
