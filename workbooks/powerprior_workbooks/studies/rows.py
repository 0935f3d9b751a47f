"""From the cells of a study table to its arms: each one's study, source, side and numbers."""

from dataclasses import dataclass

from powerprior.errors import WrongKind
from powerprior_workbooks.studies import words
from powerprior_workbooks.studies.choices import DataFile, option
from powerprior_workbooks.studies.columns import FileColumn, FileColumns
from powerprior_workbooks.studies.files import Row
from powerprior_workbooks.studies.headings import Outcome, meaning
from powerprior_workbooks.studies.outcomes import Side, Source
from powerprior_workbooks.studies.partners import ArmColumns
from powerprior_workbooks.studies.table import StudyTable, UnclearStudies, listed


@dataclass(frozen=True)
class Shape:
    """The columns that are read."""

    table: StudyTable
    outcome: Outcome
    study: FileColumn | None
    year: FileColumn | None
    source: FileColumn | None
    arms: list[ArmColumns]

    def by_role(self) -> list[tuple[str, FileColumn]]:
        described = {"study": self.study, "year": self.year, "source": self.source}
        roles = [(role, each) for role, each in described.items() if each]
        for arm in self.arms:
            whose = "" if arm.names or len(self.arms) == 1 else f"{arm.side} "
            roles += [("arm" if each is arm.names else whose + each.role, each) for each in arm.all]
        return roles


@dataclass(eq=False)
class ArmCells:
    """One arm of one study, as far as it has been read."""

    row: Row
    columns: ArmColumns
    study: str
    name: str  # of the arm
    marked: str  # what the source column says
    numbers: tuple[float, ...]  # empty if one is missing
    side: Side
    source: Source = "historical"

    @property
    def trial(self) -> str:
        """The same for all the arms of a study."""
        return "" if self.source == "current" else words.plain(self.study)


def arm_cells(shape: Shape, rows: list[Row]) -> list[ArmCells]:
    """Each row's arms. Side by side, an arm with nothing in it is one that the study lacks."""
    found = []
    for row, study in zip(rows, _study_names(shape, rows), strict=True):
        _refuse_damage(shape, row)
        present = [arm for arm in shape.arms if _missing(row, arm.all) != arm.all]
        for arm in present or shape.arms[:1]:
            name, marked = _text(row, arm.names), _text(row, shape.source)
            numbers = _numbers(shape, row, arm)
            found.append(ArmCells(row, arm, study, name, marked, numbers, arm.side))
    return found


def _text(row: Row, column: FileColumn | None) -> str:
    return row[column.at] if column else ""


def _missing(row: Row, columns: FileColumns) -> list[FileColumn]:
    return [each for each in columns if row[each.at].casefold() in words.MISSING]


def _refuse_damage(shape: Shape, row: Row) -> None:
    separator, width = shape.table.sheet.separator, shape.table.header.width
    if row.fault:
        reason = f"the row {row.fault}"
    elif separator == " " and row.width != width:
        reason = (
            f"the row has {row.width} fields and the header {width}. Between spaces, put double "
            "quotes round names of several words, and NA for a blank"
        )
    elif separator and max(row.cells) >= width:
        reason = (
            "the row has more fields than the header. Write counts in digits alone, and put "
            f'double quotes round text that contains "{separator}"'
        )
    elif meaning(row[shape.arms[0].lead.at]).role == shape.outcome.roles[0]:
        reason = "a second table starts here. Keep one table, with one header row"
    else:
        return
    raise UnclearStudies(reason, row)


def _study_names(shape: Shape, rows: list[Row]) -> list[str]:
    names: list[str] = []
    arms: set[str] = set()  # those of the study above, whose name may be on its first row only
    for above, row in zip([None, *rows], rows, strict=False):
        name, arm = _text(row, shape.study), words.plain(_text(row, shape.arms[0].names))
        goes_on = above and above.number == row.number - 1 and arm and arms and arm not in arms
        if goes_on and not name:
            names.append(names[-1])
            arms.add(arm)
        else:
            names.append(
                f"{name} {_text(row, shape.year)}".strip() if name else f"Row {row.number}"
            )
            arms = {arm} if name else set()
    return names


def _numbers(shape: Shape, row: Row, arm: ArmColumns) -> tuple[float, ...]:
    """The arm's numbers in the order of the outcome's roles, if it has them all."""
    needed = [arm.lead, *arm.partners][: len(shape.outcome.roles)]  # any other is only a check
    if _missing(row, needed):
        return ()
    separator, values = shape.table.sheet.separator, dict[str, float]()
    for column in [each for each in (arm.lead, *arm.partners) if not _missing(row, [each])]:
        try:
            values[column.role] = words.value(row[column.at], column.role, separator)
        except WrongKind as error:
            raise UnclearStudies(f"{column.heading} {error}", row) from error
    shown = f"{arm.lead.heading} is {row[arm.lead.at]}"
    if "lower" in values and not values["lower"] <= values[arm.lead.role] <= values["upper"]:
        raise UnclearStudies(f"{shown}, which is outside its interval", row)
    if shape.outcome.name != "counts":
        return tuple(values.values())

    events = words.tally(row[arm.lead.at], separator)
    added = events.whole + values["non-events"] if "non-events" in values else None
    total = values.get("total", events.out_of if added is None else added)
    if total is None:
        reason = f"{shown}, with no total. Write it as EVENTS/TOTAL"
    elif added not in (None, total):
        choices = (option("column", f"{each.role}={each.heading}") for each in arm.partners)
        reason = (
            f"{arm.partners[0].heading} is {total}, but the events and {arm.partners[1].heading} "
            f"add up to {added}. Choose with {' or '.join(choices)}"
        )
    elif not events.agrees_with(total):
        reason = f"{shown}, which does not fit a total of {total}"
    elif events.whole > total:
        reason = f"{events.whole} events is more than the total of {total} participants"
    else:
        return events.whole, total
    raise UnclearStudies(reason, row)


def set_sources(arms: list[ArmCells], column: FileColumn | None, current: str | None) -> None:
    """History, unless the source column or `--current-study` says otherwise."""
    chosen = [each for each in arms if current and words.plain(each.study) == words.plain(current)]
    if current is not None and not chosen:
        studies = listed((each.study for each in arms), most=30)
        raise UnclearStudies(
            f'no study is called "{current}" among {studies}. If the names are in another column, '
            f"add {option('column', 'study=HEADING')}"
        )
    for each in arms:
        source = words.source(each.marked)
        if column and not source:
            reason = (
                f"{column.heading} is {listed([each.marked]) if each.marked else 'blank'}. "
                "Write historical or current; or, if the column means something else, "
                f"add {option('column', f'ignore={column.heading}')}"
            )
        elif chosen and source == "current" and each not in chosen:
            reason = (
                f'the file has "{each.study}" as the current trial, not "{current}". '
                "Leave out --current-study, or leave this study out with --where"
            )
        elif not chosen and not column and words.source(each.study) == "current":
            reason = (
                f'"{each.study}" would be borrowed as history. If it is the current trial, '
                f"add {option('current-study', each.study)}"
            )
        else:
            each.source = "current" if each in chosen else source or "historical"
            continue
        raise UnclearStudies(reason, each.row)


def with_sides(arms: list[ArmCells], data: DataFile) -> list[ArmCells]:
    """Beside a control, the other arms are treated. A control that was not chosen is neither."""
    names = [each.name for each in arms]
    for name in data.controls:
        if words.plain(name) not in map(words.plain, names):
            raise UnclearStudies(f'no arm is called "{name}" among {listed(names)}')
    controlled = {each.trial for each in arms if data.is_control(each.name)}
    drugs = {words.plain(each.name) for each in arms if each.trial in controlled}
    for each in arms:
        heading = each.columns.all[0].heading
        if not each.name:
            raise UnclearStudies(f"{heading} is blank. Write the arm's name", each.row)
        is_drug = words.plain(each.name) in drugs and not words.mentions_a_control(each.name)
        if not (words.side(each.name) or is_drug or data.controls):
            likely = [*dict.fromkeys(filter(words.mentions_a_control, names))][:3]
            fix = " ".join(option("control", name) for name in likely) or "--control NAME"
            if not likely and len({arm.trial for arm in arms}) == len(arms):
                fix += (
                    f"; or, if every row is a control, add {option('column', f'ignore={heading}')}"
                )
            raise UnclearStudies(
                f'{heading} is "{each.name}", which may or may not be a control. The arms are '
                f"{listed(names)}. Name each that is a control, with {fix}",
                each.row,
            )
        each.side = "control" if data.is_control(each.name) else "treated"
    return [each for each in arms if each.side == "control" or words.side(each.name) != "control"]


def refuse_arms_as_studies(arms: list[ArmCells], study: FileColumn) -> None:
    """With no arm column, "ACT placebo" beside "ACT 10 mg" shows that some rows are treated."""
    history = [each for each in arms if each.source == "historical" and each.side == "control"]
    others = [each for each in history if not words.mentions_a_control(each.study)]
    if others and len(others) < len(history):
        raise UnclearStudies(
            f'other rows are named as controls, but "{others[0].study}" is not. Leave it out with '
            f"{option('where', f'{study.heading}!={others[0].study}')}, or take every row as a "
            f"control with {option('column', f'study={study.heading}')}",
            others[0].row,
        )


def complete(arms: list[ArmCells]) -> list[ArmCells]:
    """The arms that have their numbers. Only a past treated arm, never borrowed, may lack one."""
    for arm in arms:
        if not arm.numbers and (arm.side == "control" or arm.source == "current"):
            column = _missing(arm.row, [arm.columns.lead, *arm.columns.partners])[0]
            heading, text = column.heading, arm.row[column.at]
            raise UnclearStudies(
                f"{heading} is {text or 'blank'}. Type the number, or leave such rows out with "
                f"{option('where', f'{heading}!={text}')}",
                arm.row,
            )
    if found := [each for each in arms if each.numbers]:
        return found
    raise UnclearStudies("there are no studies below this header")
