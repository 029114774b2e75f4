"""`ftc review`."""

import getpass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ftc_assets.cli.common import Format, OutputFormat, Sample, open_store, printable, tell
from ftc_assets.errors import FtcError, UnknownIdError
from ftc_assets.wording import counted

if TYPE_CHECKING:
    from ftc_assets.matching.decisions import Case, Review

_CHOICES = "A candidate's number or any id to accept it, [r]eject all, [s]kip, [u]ndo the last, [q]uit"

Reviewer = Annotated[str | None, typer.Option("--by", help="Who is deciding. By default, your user name.")]


def review(
    supplier: Annotated[str | None, typer.Argument(help="Decide this party, whatever its status.")] = None,
    accept: Annotated[str | None, typer.Option(help="The id of the body that the supplier is.")] = None,
    reject: Annotated[bool, typer.Option("--reject", help="The supplier is to have no match.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Hand the supplier back to the matcher.")] = False,
    show: Annotated[bool, typer.Option("--list", help="Print the queue and ask nothing.")] = False,
    unmatched: Annotated[bool, typer.Option("--unmatched", help="Include suppliers with no good candidate.")] = False,
    role: Annotated[str | None, typer.Option(help="Only parties in this role, such as supplier.")] = None,
    by: Reviewer = None,
    form: OutputFormat = Format.TABLE,
    sample: Sample = False,
) -> None:
    """Decide doubtful matches, those with most money at stake first. Stop and resume at any time."""
    from ftc_assets.cli.output import MOST_TABLE_ROWS, print_records
    from ftc_assets.matching.parties.review import PartyReview, as_case
    from ftc_assets.queries.unloaded import unknown_id
    from ftc_assets.settings import Settings

    verdicts = sum([accept is not None, reject, undo])
    if verdicts != (0 if supplier is None else 1):
        raise FtcError("Give a supplier's name with one of --accept, --reject and --undo, or give none of these.")
    session = PartyReview(Settings.load(sample), by or getpass.getuser())
    if supplier is not None:
        name = session.find_party(supplier)
        if undo:
            session.undo(name)
            tell(f"The decision about {name} is undone.")
        else:
            try:
                _decide(session, name, name, accept)
            except UnknownIdError as error:
                raise unknown_id(str(error), accept or "", open_store(sample).manifest()) from None
    session.publish()
    if show:
        most = MOST_TABLE_ROWS + 1 if form is Format.TABLE else None
        print_records(list(map(_listed, session.queue(unmatched, role, most))), form)
    elif supplier is None:
        work_through(session, list(map(as_case, session.queue(unmatched, role))))
        session.publish()
        tell(f"{counted(len(session.queue(unmatched, role)), 'name')} left to review.")


def work_through(session: "Review", cases: list["Case"]) -> None:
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
                _decide(session, case.subject, case.name, _chosen_id(case, choice))
                decided.append(position)
            position += 1
        except typer.Abort:
            return
        except FtcError as error:
            tell(str(error))


def _decide(session: "Review", subject: str, name: str, org_id: str | None) -> None:
    if org_id is None:
        session.reject(subject)
        tell(f"{name} has no match.")
    else:
        tell(f"{name} is {session.accept(subject, org_id)}.")


def _listed(queued: dict[str, Any]) -> dict[str, object]:
    best = queued["candidates"][0] if queued["candidates"] else {}
    candidate = {f"match_{field}": best.get(field) for field in ("id", "name", "score", "reason")}
    return {
        "supplier": queued["subject"],
        "value": queued["value"],
        "payments": queued["records"],
        **candidate,
        "role": ", ".join(queued["roles"]),
        "spellings": 1 + len(queued["spellings"] or ()),
    }


def _take_back(session: "Review", cases: list["Case"], decided: list[int]) -> int:
    if not decided:
        raise FtcError("Nothing has been decided in this review yet.")
    session.undo(cases[decided[-1]].subject)
    return decided.pop()


def _chosen_id(case: "Case", choice: str) -> str | None:
    numbered = {str(number): candidate["id"] for number, candidate in enumerate(case.candidates, 1)}
    return None if choice.lower() == "r" else numbered.get(choice, choice)


def _describe(case: "Case") -> str:
    candidates = [
        f"  {number}. {each['name']} ({_particulars(each)})  {each['score']:.2f}\n     {each['reason']}"
        for number, each in enumerate(case.candidates, 1)
    ]
    return "\n".join([case.name, f"  {case.facts}", *(candidates or ["  There is no candidate."])])


def _particulars(candidate: dict[str, Any]) -> str:
    return ", ".join(filter(None, [candidate["id"], *(candidate["types"] or ())[:1], candidate["postcode"]]))
