"""Decision rules and adaptive priors as tables of cells, and back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import MISSING, fields
from functools import reduce
from typing import Any

import powerprior as pp
from powerprior_udfs.cells import Cell, Rows, Value
from powerprior_udfs.reading import number, shown, word, wrong_kind
from powerprior_udfs.tables import LABEL, Columns, as_mixture, read_columns

RULE_HEADINGS = ("direction", "threshold", "margin", "contrast")
NO_EFFECT = "no effect"
_AND = ", and"  # ends each row that another follows, so that a range cannot drop one unnoticed
_PART = "part"  # says which of a rule's distributions a row belongs to
_GUARD = "guard"


def prior(value: Value, name: str) -> pp.Prior:
    """A distribution, or the labelled table that stands for an adaptive rule."""
    columns = read_columns(value, name, "PP_BETA(1,1) or PP_PRIOR(...)")
    return _adaptive_prior(columns, name) if LABEL in columns else as_mixture(columns, name)


def write_adaptive_prior(rule: pp.AdaptivePrior) -> Rows:
    """A row for each component of the rule's distributions, each with its label and numbers.

    Columns that would say nothing are left out: a number that is None, the part where there is
    one distribution, and the weight where there is one row.
    """
    parts = rule.distributions
    given = {each.name: getattr(rule, each.name) for each in fields(rule) if each.name not in parts}
    numbers = {heading: float(value) for heading, value in given.items() if value is not None}
    columns: Columns = {LABEL: [rule.label] * len(rule)}
    columns |= {heading: [value] * len(rule) for heading, value in numbers.items()}
    if len(parts) > 1:
        columns[_PART] = [part for part, mixture in parts.items() for _ in range(len(mixture))]
    for heading in ["weight"] * (len(rule) > 1) + list(rule.family.domains):
        columns[heading] = [x for each in parts.values() for x in each.table[heading].tolist()]
    if any(each.guards is not None for each in parts.values()):
        marks = (each.table.get(_GUARD, 0 * each.weights) for each in parts.values())
        columns[_GUARD] = [mark for each in marks for mark in each.tolist()]
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def rule(value: Value, name: str) -> pp.Rule:
    columns = read_columns(value, name, 'PP_RULE("greater")')
    if set(columns) != set(RULE_HEADINGS):
        raise wrong_kind(f"{name} must be a table from PP_RULE, headed {', '.join(RULE_HEADINGS)}.")
    if str(columns["contrast"][-1]).lower().endswith(_AND):
        raise wrong_kind(
            f'{name} ends with "and", so a criterion is missing. Give its whole table.'
        )
    return reduce(pp.both, map(_criterion, *(columns[each] for each in RULE_HEADINGS)))


def _criterion(direction: Cell, threshold: Cell, margin: Cell, contrast: Cell) -> pp.Rule:
    no_margin = margin is None or (isinstance(margin, str) and margin.lower() == NO_EFFECT)
    values: tuple[Any, ...] = (
        word(direction, "direction"),
        number(threshold, "threshold"),
        None if no_margin else number(margin, "margin"),
        word(contrast, "contrast").removesuffix(word(_AND, "contrast")),
    )
    return pp.Rule(*values)


def write_rule(rule: pp.Rule) -> Rows:
    """A row for each criterion."""
    rows: Rows = [list(RULE_HEADINGS)]
    for each in rule.criteria:
        margin = NO_EFFECT if each.margin is None else each.margin
        rows.append([each.direction, each.threshold, margin, each.contrast + _AND])
    rows[-1][-1] = rule.criteria[-1].contrast
    return rows


def _adaptive_prior(columns: Columns, name: str) -> pp.AdaptivePrior:
    def shared(heading: str) -> Cell:
        if heading not in columns:
            raise wrong_kind(f"{name} has no column headed {heading}. Give the rule's whole table.")
        first, *others = set(columns.pop(heading))
        if others:
            raise wrong_kind(f"The rows of {name} differ under {heading}. Give one rule's table.")
        return first

    label = shared(LABEL)
    kinds = {word(known, name): kind for known, kind in pp.ADAPTIVE_PRIORS.items()}
    if (kind := kinds.get(word(label, f"The label in {name}"))) is None:
        known = ", ".join(pp.ADAPTIVE_PRIORS)
        raise wrong_kind(f"{name} is labelled with {shown(label)}. The rules are: {known}.")
    parts = kind.distribution_fields()
    settings = {
        each.name: number(shared(each.name), f"{each.name} in {name}")
        for each in fields(kind)
        if each.name not in parts and (each.name in columns or each.default is MISSING)
    }
    return kind(**settings, **_distributions(columns, parts, name))


def _distributions(columns: Columns, parts: Sequence[str], name: str) -> dict[str, pp.Mixture]:
    height = len(next(iter(columns.values()), ()))
    owners = columns.pop(_PART, [parts[0]] * height)
    if set(owners) != set(parts):
        raise wrong_kind(f"{name} must have rows for {' and '.join(parts)}. Give its whole table.")
    columns = {"weight": [1.0] * height, **columns}
    found = {}
    for part in parts:
        own: Columns = {
            heading: [cell for cell, owner in zip(cells, owners, strict=True) if owner == part]
            for heading, cells in columns.items()
        }
        if not any(own.get(_GUARD, ())):  # the column is there for another part
            own.pop(_GUARD, None)
        found[part] = as_mixture(own, name)
    return found
