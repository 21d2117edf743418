"""The yardstick for a model: an alarm on any day that is mild enough, with snow deep enough."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from geohaz.model.fitting.splits import Mask
from geohaz.model.samples import Samples
from geohaz.model.verification.measures import count

RULE_INPUTS = ("air_temp", "snow_depth")
TEMPERATURES_C = (-20, -10, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6)
DEPTHS_CM = (1, 10, 20, 30, 40, 50, 60, 80, 100, 150)


@dataclass(frozen=True)
class Rule:
    air_temp_c: float
    snow_depth_cm: float

    def alarms(self, samples: Samples) -> Mask:
        temp_c, depth_cm = (samples.values[:, samples.inputs.index(name)] for name in RULE_INPUTS)
        return np.asarray((temp_c >= self.air_temp_c) & (depth_cm >= self.snow_depth_cm))


def fit_rule(samples: Samples, train: Mask) -> Rule | None:
    """The pair of limits with the highest Peirce skill on the training days. None without the two inputs."""
    if not set(RULE_INPUTS) <= set(samples.inputs):
        return None
    rows = train & samples.labelled
    rules = (Rule(*limits) for limits in product(TEMPERATURES_C, DEPTHS_CM))
    return max(
        rules, key=lambda rule: count(samples.dangerous[rows], rule.alarms(samples)[rows]).peirce_skill
    )
