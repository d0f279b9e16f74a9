"""Whose records are whose. It is worked out afresh from the roster, so mending that mends all."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.records import Store
from autograder.classroom.roster import Match, Person, Roster, Sender, letters
from autograder.classroom.term import has_dropped

NOBODY = "nobody"  # the owner of a file that is to be left out
GROUP = re.compile(r"(team|group)(\d+|[a-z])")


@dataclass
class Party:
    """A student or a team, with the records of every file that they handed in."""

    name: str
    students: list[str]  # none, if it is not known whose the file is
    listing: dict[str, tuple[str, ...]] = field(default_factory=dict)
    senders: list[Sender] = field(default_factory=list)
    doubt: str = ""
    former: list[str] = field(default_factory=list)  # members who have dropped


class _Claim(NamedTuple):
    handle: str
    senders: tuple[Sender, ...]
    owner: str  # whose a person said that it is


@lru_cache(maxsize=10_000)
def _claim(folder: Path, stem: str, names: tuple[str, ...]) -> _Claim:
    store = Store(folder)
    attempts = [
        Sender(each["student"], each["system"], each["name"], tuple(each.get("aliases", ())))
        for each in store.newest_first(stem, names, "attempt")
    ]
    # A mended file that is named by its id alone says less than the download did.
    senders = [sender for sender in attempts if sender.system] or attempts
    owner = next(store.newest_first(stem, names, "owner"), {})
    handle = owner.get("student") or (senders[0].id if senders else "")
    latest = {(sender.system, sender.aliases): sender for sender in reversed(senders)}
    return _Claim(handle, tuple(latest.values()), owner.get("owner", ""))


def _claims(store: Store) -> dict[str, tuple[tuple[str, ...], _Claim]]:
    found = {s: (names, _claim(store.folder, s, names)) for s, names in store.listing().items()}
    return {s: pair for s, pair in found.items() if pair[1].handle and pair[1].owner != NOBODY}


def parties_by_handle(store: Store, worksheet: Roster) -> list[Party]:
    """Outside a term, a file's id is the student. A Moodle group's copies are one piece of work."""
    parties: dict[str, Party] = {}
    for stem, (names, claim) in _claims(store).items():
        name = claim.owner or claim.handle
        senders = [each for each in claim.senders if each.system == "moodle" and not claim.owner]
        team = worksheet.identify(senders[0]).team if senders and worksheet.people else ""
        party = parties.setdefault(f"team {team}" if team else name, Party(name, []))
        party.students += [name] * (name not in party.students)
        party.name = team if len(party.students) > 1 else party.name
        party.listing[stem] = names
        party.senders += [Sender(name)] if claim.owner else claim.senders
    return sorted(parties.values(), key=lambda party: party.name)


def parties_by_roster(store: Store, roster: Roster, worksheet: Roster) -> list[Party]:
    """Everyone on the roster, and then the files that are nobody's for sure."""
    claims = _claims(store)
    matches = {stem: _match(claim, roster, worksheet) for stem, (_, claim) in claims.items()}
    doubts = {
        stem: _doubt(match, claims[stem][1], roster, worksheet) for stem, match in matches.items()
    }
    namesakes = defaultdict(list)
    for stem, match in matches.items():
        if not doubts[stem] and any(
            s.system in ("moodle", "brightspace") for s in claims[stem][1].senders
        ):
            namesakes[match.people[0]].append(stem)
    for person, stems in namesakes.items():
        doubt = f"{len(stems)} people named {person.name} handed in"
        doubts |= {stem: doubt for stem in stems if len(stems) > 1 and matches[stem].by_name}

    teams = {person: person.team for person in roster.people}
    for stem, match in matches.items():  # Moodle's own groups, if the roster has no teams
        if match.team and not doubts[stem]:
            teams |= {person: match.team for person in match.people if not person.team}
    by_key: dict[tuple[str, str], Party] = {}
    party_of: dict[Person, Party] = {}
    for person, team in teams.items():
        if not has_dropped(person):
            key = (team, "" if team else person.label)
            name = f"team {team}" if team and roster.with_id(team, ["student"]) else team
            party_of[person] = by_key.setdefault(key, Party(name or person.label, []))
            party_of[person].students.append(person.label)
    for person, team in teams.items():
        if has_dropped(person) and (team, "") in by_key:
            by_key[team, ""].former.append(person.label)
    unmatched = []
    for stem, (names, claim) in claims.items():
        owners = [party_of[person] for person in matches[stem].people if person in party_of]
        if doubts[stem]:
            unmatched.append(Party(f"{claim.handle} (unmatched)", [], doubt=doubts[stem]))
            owners = unmatched[-1:]
        elif not owners and (team := teams[matches[stem].people[0]]):  # its sender has dropped
            owners = [by_key[team, ""]] if (team, "") in by_key else []
        for party in owners[:1]:
            party.listing[stem] = names
            party.senders += claim.senders
    return [*by_key.values(), *unmatched]


def _match(claim: _Claim, roster: Roster, worksheet: Roster) -> Match:
    if claim.owner:
        return Match(roster.called(claim.owner))
    found = []
    for sender in claim.senders:
        if sender.system == "moodle" and worksheet.people:
            rows = worksheet.identify(sender)
            same = [roster.same_as(row) for row in rows.people]
            if rows.people:
                team = rows.team if all(len(each) <= 1 for each in same) else ""
                found.append(Match([person for each in same for person in each], team))
                continue
        found.append(roster.identify(sender))
    people = list(dict.fromkeys(person for match in found for person in match.people))
    return found[0] if people == found[0].people else Match(people)


def _doubt(match: Match, claim: _Claim, roster: Roster, worksheet: Roster) -> str:
    people = match.people
    if not people:
        needs_sheet = not worksheet.people and any(s.system == "moodle" for s in claim.senders)
        return (
            "it matches nobody on the roster"
            + needs_sheet * ", and Moodle's worksheet was not given"
        )
    teams = {letters(person.team) for person in people}
    if len(people) > 1 and not match.team and (len(teams) > 1 or teams == {""}):
        return f"it matches {' and '.join(person.label for person in people[:5])}"
    name = claim.senders[0].name if claim.senders and not claim.owner else ""
    is_group = GROUP.fullmatch(letters(name)) or letters(name) == letters(
        people[0].cells.get("team", "?")
    )
    if letters(name) and is_group and not match.team and not roster.has_teams:
        return (
            f"it is the work of the group {name}, and course.toml gives this assignment no `teams`"
        )
    if match.team and teams != {""}:
        on_roster = {person for person in roster.in_team(people[0].team) if not has_dropped(person)}
        if on_roster != {person for person in people if not has_dropped(person)}:
            return f"{match.team} has other members in Moodle's worksheet than on the roster"
    return ""
