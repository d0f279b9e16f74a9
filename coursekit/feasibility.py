"""Seven questions that decide whether a predictive project can work, and some worked examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from coursekit.validation import check_choice

ANSWERS = ("yes", "doubtful", "no")


class Question(NamedTuple):
    name: str
    text: str
    remedy: str  # what to do when the answer is not yes


QUESTIONS = (
    Question("Cases", "Are there many separate cases?", "use judgement, not a model"),
    Question("Goal", "Is there a clear objective?", "agree on whose gain is counted, and how"),
    Question("Actions", "Can an action on a case change the result?", "find a decision first"),
    Question("Target", "Is there a useful unknown to predict?", "name what you wish you knew"),
    Question("Labels", "Is the target known for many past cases?", "run a pilot to collect labels"),
    Question("Features", "Can you see clues to it in time?", "look for data that exists earlier"),
    Question("Independence", "Are the cases roughly independent?", "study how the cases interact"),
)


def verdict(answers: Sequence[str]) -> str:
    """Judge a project by its seven answers. One "no" is enough: yeses cannot outvote it.

    >>> verdict(["yes", "yes", "yes", "yes", "no", "yes", "doubtful"])
    'It fails at question 5 (labels): run a pilot to collect labels.'
    """
    answers = list(answers)  # in a Series, `in` would search the index
    if len(answers) != len(QUESTIONS):
        raise ValueError(f"There are {len(QUESTIONS)} questions, but {len(answers)} answers")
    for answer in answers:
        check_choice(answer, "An answer", ANSWERS)
    for worst, outcome in [("no", "It fails"), ("doubtful", "It is at risk")]:
        if worst in answers:
            place = answers.index(worst)
            name, _, remedy = QUESTIONS[place]
            return f"{outcome} at question {place + 1} ({name.lower()}): {remedy}."
    return "All seven hold, so a first model is worth building."


@dataclass(frozen=True)
class Project:
    """A proposal, with an (answer, reason) pair for each of the seven questions."""

    name: str
    answers: Sequence[tuple[str, str]]

    def __post_init__(self) -> None:
        self.verdict()

    def verdict(self) -> str:
        return verdict([answer for answer, _ in self.answers])


PROJECTS = (
    Project(
        "A bank picks which customers to call about a deposit",
        [
            ("yes", "Each of tens of thousands of customers is a case."),
            ("yes", "The bank's income from deposits, less the cost of the calls."),
            ("yes", "Call this customer, or do not."),
            ("yes", "Would this customer say yes to a call?"),
            ("yes", "Earlier campaigns recorded every answer."),
            ("yes", "Job, loans and earlier answers are on file before the call."),
            ("yes", "One customer's answer hardly affects another's."),
        ],
    ),
    Project(
        "A phone network saves calls that are about to drop",
        [
            ("yes", "Every call is a case."),
            ("yes", "More calls that end normally, for the power spent."),
            ("yes", "The network can raise the power for this one call."),
            ("yes", "Will this call drop?"),
            ("yes", "The network logs how each call ended."),
            ("yes", "Handset, distance from the mast and signal strength."),
            ("yes", "One call's failure seldom causes another's."),
        ],
    ),
    Project(
        "A lender finds borrowers whom easier terms would save",
        [
            ("yes", "Every troubled loan is a case."),
            ("yes", "The money that the lender gets back."),
            ("doubtful", "A slightly lower payment may change little."),
            ("yes", "Would they pay on new terms, and only on new terms?"),
            ("no", "Nobody is ever seen under both contracts."),
            ("doubtful", "Without labels, no clue can be tested."),
            ("no", "Word spreads, and others stop paying to qualify."),
        ],
    ),
    Project(
        "A toy maker predicts who will buy its first robot",
        [
            ("yes", "Each household on the mailing list is a case."),
            ("yes", "Sales, less the cost of advertising."),
            ("yes", "Send this household an offer, or do not."),
            ("yes", "Would this household buy the robot?"),
            ("no", "Nobody has yet been offered anything like it."),
            ("doubtful", "Past purchases may say little about a new kind of toy."),
            ("doubtful", "Children want what their friends have."),
        ],
    ),
    Project(
        "A board decides whether to merge with its main rival",
        [
            ("no", "This decision is made once."),
            ("doubtful", "Owners, managers and staff want different things."),
            ("yes", "Merge, or do not."),
            ("yes", "What would the merged firm be worth?"),
            ("no", "Few past mergers resemble this one."),
            ("doubtful", "What matters most is not in any table."),
            ("doubtful", "Competitors and regulators will react."),
        ],
    ),
    Project(
        "An agency predicts who will commit a terrorist attack",
        [
            ("yes", "Every person would be a case."),
            ("doubtful", "How many false accusations is one arrest worth?"),
            ("yes", "Investigate this person, or do not."),
            ("yes", "Is this person planning an attack?"),
            ("no", "There are far too few positive examples."),
            ("doubtful", "Attackers avoid any pattern that becomes known."),
            ("no", "They act in groups, and learn from each other."),
        ],
    ),
)
