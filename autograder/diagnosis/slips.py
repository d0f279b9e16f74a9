"""Put what the search found into words. Its reply is untrusted, and never holds the mended code."""

from dataclasses import replace
from typing import Any, NamedTuple

from autograder.diagnosis import Cause
from autograder.diagnosis.places import Place, one_line, read_place
from autograder.diagnosis.results import VAGUE
from autograder.diagnosis.slip_words import SLIPS
from autograder.keys import Key, Mark

PLAIN, ANY = 2.0, 4.0  # the most that an edit may cost: beside a known cause, and without one
MARGIN = 0.65  # edits that cost this much more than the best are still rivals
TIE = 0.25  # and these are as likely as it is
MOST_LINES = 3
ONE_LINE, SOME_LINES = "a slip in one line", "a slip in one of a few lines"


class Slip(NamedTuple):
    cost: float
    kind: str
    places: tuple[Place, ...]
    unused: str  # a variable that the edit uses, and the code does not


def can_search(key: Key, mark: Mark) -> bool:
    is_called = key.signature() is not None or key.at_checks
    is_code = key.is_code and key.is_checked and not key.is_scored and is_called
    return is_code and mark.status in ("wrong", "partial") and "calls" in (key.open_request() or {})


def needs_search(mark: Mark) -> bool:
    return not mark.mistake and mark.cause_name in VAGUE


def with_findings(mark: Mark, reply: dict[str, Any]) -> Mark:
    """A firm cause keeps its name and gains a line. A vague one gives way."""
    found = reply.get("found")
    found = found[:200] if isinstance(found, list) else []
    slips = sorted(filter(None, map(_slip, found)), key=lambda slip: slip.cost)
    slips = [slip for slip in slips if slip.cost <= slips[0].cost + MARGIN]
    if not needs_search(mark):
        return replace(mark, cause=f"{mark.cause} {_pointer(slips, mark)}".strip())
    if cause := _cause(slips) or _fact(found, mark):
        is_replaced = mark.cause_name == "no result"
        text = cause.text if is_replaced else f"{cause.text} {mark.cause}".strip()
        text = f"{cause.name.capitalize()}." if reply.get("unquotable") else text
        return replace(mark, cause=text, cause_name=cause.name)
    return mark


def _slip(sent: Any) -> Slip | None:
    match sent:
        case {"kind": str(kind), "cost": int(cost) | float(cost), "places": [_, *_] as places}:
            read = tuple(place for place in map(read_place, places[:20]) if place)
            names = sent["unused"] if isinstance(sent.get("unused"), list) else []
            unused = next((n[:40] for n in map(str, names) if n.isidentifier()), "")
            return (
                Slip(cost, kind, read, unused) if kind in SLIPS and read and 0 < cost < 9 else None
            )
    return None


def _leading(slips: list[Slip]) -> list[Slip]:
    return _simplest([slip for slip in slips if slip.cost <= slips[0].cost + TIE])


def _simplest(slips: list[Slip]) -> list[Slip]:
    """An edit that needs fewer lines explains those that include them."""
    return [a for a in slips if not any(set(b.places) < set(a.places) for b in slips)]


def _cause(slips: list[Slip]) -> Cause | None:
    """Only what the likeliest edits have in common."""
    leading = _leading(slips)
    spots = list(dict.fromkeys(slip.places for slip in leading))
    if not spots or len(spots) > MOST_LINES:
        return None
    name, words = SLIPS[leading[0].kind]
    if any(SLIPS[slip.kind][0] != name for slip in leading):
        name = ONE_LINE if len(spots) == 1 else SOME_LINES
        kinds = list(dict.fromkeys(SLIPS[slip.kind][0] for slip in leading))
        words = (
            f"It is a small slip: {', or '.join(kinds)}."
            if len(kinds) < 4
            else "It is a small slip."
        )
    if leading[0].unused and len({slip.unused for slip in leading}) == 1:
        words += f" Nothing uses `{leading[0].unused}`."
    named = {place for spot in spots for place in spot}
    rivals = sorted({s.places[0] for s in slips if named.isdisjoint(s.places)})[:2]
    also = f" So would one at {' or '.join(_brief(p, spots[0][0]) for p in rivals)}." * bool(rivals)
    where = ", or at ".join(map(_spot, spots))
    return Cause(name, f"{words} Look at {where}. A small change there passes the check.{also}")


def _pointer(slips: list[Slip], mark: Mark) -> str:
    """A line for a cause that has none, if no other line would do as well."""
    spots = {slip.places for slip in _simplest(slips)}
    if len(spots) != 1:
        return ""
    if str((spot := spots.pop())[0]) in mark.cause and len(spot) == 1:
        kinds = {SLIPS[slip.kind][1] for slip in _leading(slips)}
        return f"{kinds.pop() * (not kinds)} A small change to that line passes the check.".strip()
    return f"A small change passes the check at {_spot(spot)}."


def _spot(places: tuple[Place, ...]) -> str:
    first, *others = places
    lines = " and ".join(f"line {place.line}" for place in others[:4])
    return f"{first}, together with {lines}" if others else str(first)


def _brief(place: Place, beside: Place) -> str:
    return f"line {place.line}" + f" in `{place.function}`" * (place.function != beside.function)


def _fact(found: list[Any], mark: Mark) -> Cause | None:
    unused = []
    for sent in found:
        match sent:
            case {"fact": "no return", "place": given} if place := read_place(given):
                return Cause(
                    SLIPS["no return"][0],
                    f"The function ends without returning a value, after {place}. "
                    "Is a return statement missing?",
                )
            case {"fact": "unused argument", "name": str(name)} if name.isidentifier():
                unused.append(f"`{one_line(name, 40)}`")
    if unused and not mark.cause_name.endswith("error"):
        names = " or ".join(unused[:3])
        return Cause("argument not used", f"Your function never uses its argument {names}.")
    return None
