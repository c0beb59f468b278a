"""Going back: facilitation and inhibition of return as separate terms, and the delay before a return."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from observer.support.schema import Setting, validated


@validated
@dataclass(frozen=True)
class Trace:
    """The mark that a visit leaves: a Gaussian that fades. Its sign is the weight it is given."""

    width_deg: Annotated[float, Setting("the Gaussian's SD", 0, above=True)]
    decay_ms: Annotated[float, Setting("its time constant", 0, above=True)]
    first_lag: Annotated[int, Setting("0 includes the current place, and 1 starts with the one before", 0)] = 1

    def heights(self, ages_ms: np.ndarray) -> np.ndarray:
        """The trace's height at (viewers, lags) ages, the current place first. A forgotten place is infinitely old."""
        heights = np.exp(-ages_ms / self.decay_ms)
        heights[:, : self.first_lag] = 0
        return heights


@validated
@dataclass(frozen=True)
class ReturnDelay:
    """Extra non-labile time before a saccade that turns round, and more if it goes back to the last place."""

    reversal_ms: Annotated[float, Setting("before a saccade that turns round", 0, 10_000, fitted=True)] = 0.0
    return_ms: Annotated[float, Setting("more, if it goes back to the last place", 0, 10_000, fitted=True)] = 0.0
    width_deg: Annotated[float, Setting("how near that place counts as going back", 0, 10_000)] = 1.0

    def shares(self, incoming_deg: np.ndarray, outgoing_deg: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How fully each pair of (n, 2) saccades is a reversal, and a return, from 0 to 1."""
        incoming, outgoing = (np.ascontiguousarray(s, float).view(complex)[:, 0] for s in (incoming_deg, outgoing_deg))
        turn = outgoing * incoming.conj()
        reversal = (np.abs(turn) - turn.real) / (2 * np.abs(turn) + 1e-12)
        return reversal, reversal * np.exp(-(np.abs(incoming + outgoing) ** 2) / (2 * self.width_deg**2 + 1e-12))

    def __call__(self, incoming_deg: np.ndarray, outgoing_deg: np.ndarray) -> np.ndarray:
        reversal, going_back = self.shares(incoming_deg, outgoing_deg)
        return self.reversal_ms * reversal + self.return_ms * going_back
