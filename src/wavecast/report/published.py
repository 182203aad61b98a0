"""The published errors that ours are set beside.

From Tables 2–16 and Section 6 of Lara Benitez et al., "Out-of-distributional risk bounds for neural
operators with applications to the Helmholtz equation", J. Comput. Phys. (2024).
"""

from collections.abc import Sequence
from typing import NamedTuple

CREDIT = "Lara Benitez et al., J. Comput. Phys. (2024)"
FREQUENCY_HZ = 15.0
MODELS = ("fno", "sfno", "sfno_eps_v1", "sfno_eps_v2")


class Table(NamedTuple):
    """A family of wave speeds and its mean relative L² errors: a row a run, a column a model."""

    number: int
    lengths: tuple[float, float]
    smoothness: float
    speed_range: tuple[float, float]
    runs: list[tuple[float, ...]]
    models: tuple[str, ...] = MODELS
    kind: str = "Table"

    @property
    def name(self) -> str:
        return f"{self.kind} {self.number}"


# fmt: off
TABLES = {
    "test": Table(
        3, (0.1, 0.1), 1.0, (1500, 5000),
        [(0.174050, 0.119564, 0.097434, 0.046988),
         (0.180532, 0.115850, 0.089249, 0.042121),
         (0.145947, 0.110553, 0.096739, 0.041300),
         (0.153028, 0.102238, 0.097211, 0.045696),
         (0.144907, 0.102998, 0.102930, 0.049157),
         (0.172738, 0.103829, 0.092119, 0.037969)],
    ),
    "family_1": Table(
        6, (0.2, 0.2), 1.0, (1500, 5000),
        [(0.6689, 0.6025, 0.5341, 0.2502),
         (0.6842, 0.5437, 0.5451, 0.2347),
         (0.6817, 0.5837, 0.5404, 0.2428)],
    ),
    "family_2": Table(
        7, (0.1, 0.2), 1.0, (1500, 5000),
        [(0.6602, 0.6106, 0.5438, 0.2340),
         (0.6715, 0.5644, 0.5561, 0.2239),
         (0.6726, 0.5959, 0.5509, 0.2407)],
    ),
    "family_3": Table(
        8, (0.2, 0.2), 1.0, (2000, 3500),
        [(0.5116, 0.4368, 0.3645, 0.1324),
         (0.4757, 0.3490, 0.3678, 0.1220),
         (0.5001, 0.4061, 0.3490, 0.1368)],
    ),
    "family_4": Table(
        9, (0.1, 0.2), 1.0, (2000, 3500),
        [(0.5249, 0.4685, 0.3845, 0.1335),
         (0.4992, 0.3798, 0.3869, 0.1249),
         (0.5146, 0.4264, 0.3713, 0.1376)],
    ),
    "family_5": Table(
        10, (0.1, 0.3), 1.0, (2000, 6000),
        [(0.9248, 0.8698, 0.8827, 0.3899),
         (0.9471, 0.8379, 0.8209, 0.3910),
         (1.0488, 0.9269, 0.8130, 0.4188)],
    ),
    "family_6": Table(
        11, (0.25, 0.75), 1.0, (2000, 6000),
        [(0.9707, 0.8903, 0.9606, 0.4426),
         (1.0087, 0.8851, 0.8576, 0.4585),
         (1.1578, 0.9831, 0.8712, 0.4864)],
    ),
    "family_7": Table(
        13, (0.1, 0.1), 0.5, (1500, 5000),
        [(0.3257, 0.3037, 0.2889, 0.1814),
         (0.3244, 0.3207, 0.2905, 0.1748),
         (0.3261, 0.3024, 0.2921, 0.1845)],
    ),
    "family_8": Table(
        14, (0.1, 0.1), 3.5, (1500, 5000),
        [(0.5508, 0.4836, 0.4621, 0.2547),
         (0.5527, 0.5001, 0.4706, 0.2137),
         (0.5547, 0.4771, 0.4604, 0.2235)],
    ),
    "family_9": Table(
        15, (0.25, 0.75), 0.5, (2000, 6000),
        [(0.9328, 0.7053, 0.6249, 0.4419),
         (0.9209, 0.8811, 0.7141, 0.3303),
         (0.8794, 0.7270, 0.6231, 0.3167)],
    ),
    "family_10": Table(
        16, (0.25, 0.75), 3.5, (2000, 6000),
        [(1.1806, 0.8269, 0.8217, 0.5586),
         (1.1391, 0.9973, 0.8727, 0.4133),
         (1.1049, 0.8957, 0.7825, 0.4096)],
    ),
}
# With no activation in the Fourier layers.
IDENTITY_TABLE = Table(
    4, (0.1, 0.1), 1.0, (1500, 5000),
    [(0.873029, 0.219886, 0.107912, 0.096015, 0.130741),
     (0.880681, 0.250052, 0.110204, 0.096212, 0.115885),
     (0.885039, 0.212233, 0.119039, 0.099064, 0.105632),
     (0.896779, 0.245763, 0.118050, 0.105330, 0.086690),
     (0.878160, 0.233708, 0.112514, 0.111709, 0.108062),
     (0.886912, 0.250634, 0.115919, 0.104147, 0.090379)],
    ("fno", "fno_residual", "sfno", "sfno_eps_v1", "sfno_eps_v2"),
)
SURVEY_RESULT = Table(6, (0.1, 0.1), 1.0, (1500, 5000), [(0.03,)], ("hyperneural",), "Section")
# fmt: on
BY_ACTIVATION = {"gelu": TABLES, "identity": {"test": IDENTITY_TABLE}}
# Of all the layers between the lift and the projection, in millions (§4.2).
PARAMETERS = {"fno": 1.5, "sfno": 1.5, "sfno_eps_v1": 1.5, "sfno_eps_v2": 8.1}


def published_table(test_set: str, model: str, activation: str = "gelu") -> Table | None:
    """The paper's table that holds this model, with this activation, on this test set."""
    if (test_set, model, activation) == ("test", "hyperneural", "gelu"):
        return SURVEY_RESULT
    table = BY_ACTIVATION.get(activation, {}).get(test_set)
    return table if table and model in table.models else None


def published_errors(test_set: str, model: str, activation: str = "gelu") -> list[float]:
    """The error of each of the paper's runs; none where it has no such table."""
    table = published_table(test_set, model, activation)
    return [run[table.models.index(model)] for run in table.runs] if table else []


def is_published(
    test_set: str,
    *,
    frequency: float,
    lengths: Sequence[float],
    smoothness: float,
    speed_range: Sequence[float],
) -> bool:
    """Whether a test set is the paper's in its settings, and not just in its name."""
    table = TABLES.get(test_set)
    return (
        table is not None
        and frequency == FREQUENCY_HZ
        and tuple(lengths) == table.lengths
        and smoothness == table.smoothness
        and tuple(speed_range) == table.speed_range
    )


def table_name(test_set: str) -> str:
    """The file name, less its suffix, of a test set's table: the paper's number, if it has one."""
    return f"table_{TABLES[test_set].number}" if test_set in TABLES else f"table_of_{test_set}"
