"""`ftc review`."""

import getpass
from typing import TYPE_CHECKING, Annotated

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, printable, tell
from ftc_assets.errors import FtcError

if TYPE_CHECKING:
    from ftc_assets.matching.review import Case, Review

_CHOICES = "A candidate's number or any id to accept it, [r]eject all, [s]kip, [u]ndo the last, [q]uit"


def review(
    supplier: Annotated[str | None, typer.Argument(help="Decide this supplier, whatever its status.")] = None,
    accept: Annotated[str | None, typer.Option(help="The id of the body that the supplier is.")] = None,
    reject: Annotated[bool, typer.Option("--reject", help="The supplier is to have no match.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Hand the supplier back to the matcher.")] = False,
    show: Annotated[bool, typer.Option("--list", help="Print the queue and ask nothing.")] = False,
    unmatched: Annotated[bool, typer.Option("--unmatched", help="Include suppliers with no good candidate.")] = False,
    by: Annotated[str | None, typer.Option(help="Who is deciding. By default, your user name.")] = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Decide doubtful supplier matches, those with most money at stake first. Stop and resume at any time."""
    from ftc_assets.cli.output import print_records
    from ftc_assets.matching.review import Review
    from ftc_assets.settings import Settings

    verdicts = sum([accept is not None, reject, undo])
    if verdicts != (0 if supplier is None else 1):
        raise FtcError("Give a supplier's name with one of --accept, --reject and --undo, or give none of these.")
    session = Review(Settings.load(sample), by or getpass.getuser())
    if supplier is not None:
        _decide_one(session, session.find_supplier(supplier), accept, reject)
    session.publish()
    if show:
        print_records([_listed(case) for case in session.queue(unmatched)], form)
    elif supplier is None:
        _work_through(session, session.queue(unmatched))
        session.publish()
        tell(f"{len(session.queue(unmatched)):,} supplier(s) left to review.")


def _decide_one(session: "Review", supplier: str, accept: str | None, reject: bool) -> None:
    if accept is not None:
        tell(f"{supplier} is {session.accept(supplier, accept)}.")
    elif reject:
        session.reject(supplier)
        tell(f"{supplier} has no match.")
    else:
        session.undo(supplier)
        tell(f"The matcher decides {supplier} again.")


def _listed(case: "Case") -> dict[str, object]:
    best = case.candidates[0] if case.candidates else {}
    candidate = {f"match_{field}": best.get(field) for field in ("id", "name", "score", "reason")}
    return {"supplier": case.supplier, "value": case.value, "payments": case.payments, **candidate}


def _work_through(session: "Review", cases: list["Case"]) -> None:
    decided: list[int] = []
    position = 0
    while position < len(cases):
        case = cases[position]
        typer.echo(printable(f"\n[{position + 1}/{len(cases)}] {_describe(case)}"))
        try:
            choice = typer.prompt(_CHOICES, default="s").strip()
            if choice.lower() == "q":
                return
            if choice.lower() == "u":
                position = _take_back(session, cases, decided)
                continue
            if choice.lower() != "s":
                _decide_one(session, case.supplier, _chosen_id(case, choice), choice.lower() == "r")
                decided.append(position)
            position += 1
        except typer.Abort:
            return
        except FtcError as error:
            tell(str(error))


def _take_back(session: "Review", cases: list["Case"], decided: list[int]) -> int:
    if not decided:
        raise FtcError("Nothing has been decided yet. For an earlier decision, use `ftc review SUPPLIER --undo`.")
    session.undo(cases[decided[-1]].supplier)
    return decided.pop()


def _chosen_id(case: "Case", choice: str) -> str | None:
    numbered = {str(number): candidate["id"] for number, candidate in enumerate(case.candidates, 1)}
    return None if choice.lower() == "r" else numbered.get(choice, choice)


def _describe(case: "Case") -> str:
    facts = [f"£{case.value:,.0f} in {case.payments:,} payment(s)"]
    facts += [f"{case.first_paid} to {case.last_paid}"] if case.first_paid else []
    facts += [case.postcode] if case.postcode else []
    candidates = [
        f"  {number}. {each['name']} ({each['id']})  {each['score']:.2f}\n     {each['reason']}"
        for number, each in enumerate(case.candidates, 1)
    ]
    return "\n".join([case.supplier, f"  {', '.join(facts)}", *(candidates or ["  There is no candidate."])])
