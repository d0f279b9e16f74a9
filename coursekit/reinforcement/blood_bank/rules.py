"""What the bank may do, and what it earns.

A state has 33 components: the stock of 8 types at 3 ages, the demand for 8 types, and a 1.
An action has 82: the units given in 27 compatible pairs at 3 ages, and a 1.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from coursekit.reinforcement.mdp import as_rewards
from coursekit.reinforcement.programs import best_actions
from coursekit.validation import Array, Data, as_matrix, as_vector, check_choice

TYPES = ("AB+", "AB-", "A+", "A-", "B+", "B-", "O+", "O-")
AGES = 3
STOCK, DEMAND = slice(0, 24), slice(24, 32)  # in a state; a type's three ages are neighbours


def can_give(donor: str, patient: str) -> bool:
    """Whether the patient has every antigen (A, B, +) that the donor's blood has.

    >>> can_give("O-", "A+"), can_give("A+", "O-")
    (True, False)
    """
    for blood in (donor, patient):
        check_choice(blood, "A blood type", TYPES)
    return all(antigen in patient for antigen in "AB+" if antigen in donor)


COMPATIBLE = np.array([[can_give(donor, patient) for patient in TYPES] for donor in TYPES])
# Action component j gives blood of type DONOR[j] and age AGE[j] to patients of type PATIENT[j].
DONOR, PATIENT, AGE = np.nonzero(np.repeat(COMPATIBLE[:, :, None], AGES, axis=2))
# A unit of it takes one from a stock and one from a demand: USES @ a ≤ s, without the two 1s.
USES = np.vstack([np.eye(24)[DONOR * AGES + AGE].T, np.eye(8)[PATIENT].T])
IS_OLDEST = np.arange(24) % AGES == AGES - 1


def allocate(gains: Data, states: Data) -> Array:
    """For each row, the action with the largest gains·a that respects stocks and demand."""
    gains, states = as_rewards(gains, "gains"), as_matrix(states, "states")
    units = best_actions(gains[..., :-1], USES, states[:, :-1])
    # The vertices of a transport problem with whole limits are whole; this drops rounding error.
    return np.column_stack([units.round(9), np.ones(len(units))])


@dataclass(frozen=True)
class Rewards:
    """The reward for a unit of blood. `unmet_by_type` overrides `unmet` for the types it names.

    A reward of −inf for a kind of match forbids it.
    """

    exact: float = 0
    o_negative_substitute: float = 0
    other_substitute: float = 0
    unmet: float = 0
    discarded: float = 0
    unmet_by_type: Mapping[str, float] = field(default_factory=dict)

    def matrix(self) -> Array:
        """The 33 × 82 matrix W with r(s, a) = sᵀWa. As a policy, it is the greedy one."""
        for blood in self.unmet_by_type:
            check_choice(blood, "A blood type", TYPES)
        by_type = [self.unmet_by_type.get(blood, self.unmet) for blood in TYPES]
        unmet, (discarded,) = as_vector(by_type, "unmet"), as_vector([self.discarded], "discarded")
        matches = [self.exact, self.o_negative_substitute, self.other_substitute]
        exact, o_negative, other = as_rewards(matches, "The table of rewards")
        given = np.select(
            [DONOR == PATIENT, TYPES.index("O-") == DONOR], [exact, o_negative], other
        )
        # What is left over, s − USES @ a, is discarded if it is old stock, and unmet if demand.
        left_over = np.concatenate([discarded * IS_OLDEST, unmet])
        W = np.zeros((33, 82))
        W[:-1, -1], W[-1, :-1] = left_over, given - left_over @ USES
        return W


# (i) and (ii) are the columns of Elkan's table 16.1. (iii) is this course's: (ii), favouring A+.
REWARDS = {
    "i": Rewards(exact=50, o_negative_substitute=60, other_substitute=45, discarded=-20),
    "ii": Rewards(unmet=-60),
    "iii": Rewards(unmet=-60, unmet_by_type={"A+": -120}),
}
