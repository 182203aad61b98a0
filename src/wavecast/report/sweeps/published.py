"""The published errors that a sweep's are set beside.

From Tables 2–8 of "A Bregman proximal viewpoint on neural operators", in its anonymous version
under review.
"""

from collections.abc import Iterator
from math import nan
from typing import NamedTuple

CREDIT = "A Bregman proximal viewpoint on neural operators"
DEPTHS = (4, 8, 16, 32, 64)

ADVECTION, BURGERS, VISCOUS_BURGERS = "advection_1d", "burgers_1d_nu1e-3", "burgers_1d_nu1e-1"
NS_1D, NS_3, NS_4, DARCY = "ns_1d", "ns_2d_nu1e-3", "ns_2d_nu1e-4", "darcy_2d"

# The mean and deviation of the relative L² error in percent, at each of DEPTHS in turn. The edge of
# the page cuts off Table 2's last deviations.
# fmt: off
_PERCENT: dict[tuple[int, str], dict[tuple[str, str], list[tuple[float, float]]]] = {
    (2, "test"): {
        (ADVECTION, "FNO"):        [(1.0, 0.0), (1.4, 0.1), (1.8, 0.1)],
        (ADVECTION, "BFNO"):       [(0.7, 0.0), (0.6, 0.1), (0.6, nan)],
        (VISCOUS_BURGERS, "FNO"):  [(0.5, 0.0), (0.7, 0.0), (0.9, 0.0)],
        (VISCOUS_BURGERS, "BFNO"): [(0.3, 0.0), (0.3, 0.0), (0.4, nan)],
        (BURGERS, "FNO"):          [(5.5, 0.1), (5.4, 0.1), (6.5, 0.1)],
        (BURGERS, "BFNO"):         [(5.4, 0.1), (4.1, 0.2), (3.5, nan)],
        (NS_3, "FNO"):             [(4.6, 0.1), (4.1, 0.1), (3.9, 0.1)],
        (NS_3, "BFNO"):            [(4.3, 0.1), (4.0, 0.0), (4.0, nan)],
        (NS_4, "FNO"):             [(13.5, 0.1), (13.0, 0.2), (12.6, 0.1)],
        (NS_4, "BFNO"):            [(13.7, 0.1), (12.6, 0.1), (12.2, nan)],
        (NS_1D, "FNO"):            [(58.2, 0.6), (58.2, 0.6), (59.7, 0.6)],
        (NS_1D, "BFNO"):           [(57.0, 0.6), (56.8, 0.8), (56.5, nan)],
        (DARCY, "FNO"):            [(34.6, 0.0), (32.8, 0.2), (32.9, 0.2)],
        (DARCY, "BFNO"):           [(33.4, 0.2), (31.5, 0.4), (30.0, nan)],
    },
    (3, "test"): {
        (BURGERS, "FNO"):  [(5.5, 0.1), (5.4, 0.1), (6.5, 0.1), (10.2, 0.8), (11.1, 0.7)],
        (BURGERS, "BFNO"): [(5.4, 0.1), (4.1, 0.2), (3.5, 0.2), (3.5, 0.2), (3.4, 0.2)],
        (NS_1D, "FNO"):    [(58.2, 0.6), (58.2, 0.6), (59.7, 0.6), (71.5, 0.6), (74.7, 1.2)],
        (NS_1D, "BFNO"):   [(57.0, 0.6), (56.8, 0.8), (56.5, 0.6), (55.7, 0.5), (56.0, 0.6)],
        (DARCY, "FNO"):    [(34.6, 0.0), (32.8, 0.2), (32.9, 0.2), (35.6, 0.4), (36.9, 1.0)],
        (DARCY, "BFNO"):   [(33.4, 0.2), (31.5, 0.4), (30.0, 0.5), (29.6, 0.4), (29.0, 0.2)],
    },
    (4, "test"): {
        (ADVECTION, "WNO"):  [(3.0, 0.0), (2.5, 0.1), (3.9, 0.8), (100, 0), (100, 0)],
        (ADVECTION, "BWNO"): [(2.8, 0.2), (2.1, 0.1), (2.0, 0.2), (1.9, 0.1), (1.8, 0.2)],
        (BURGERS, "WNO"):    [(21.5, 0.5), (19.1, 0.6), (19.7, 0.5), (100, 0), (100, 0)],
        (BURGERS, "BWNO"):   [(21.3, 0.4), (17.9, 0.6), (16.4, 0.3), (16.4, 0.5), (16.1, 0.4)],
        (NS_1D, "WNO"):      [(59.2, 0.6), (59.0, 0.6), (61.1, 0.6), (100, 0), (100, 0)],
        (NS_1D, "BWNO"):     [(58.3, 0.6), (58.0, 0.6), (57.6, 0.7), (57.2, 0.6), (57.5, 0.6)],
    },
    (6, "test"): {
        (NS_4, "FNO"):        [(13.5, 0.1), (13.0, 0.2), (12.6, 0.1)],
        (NS_4, "ResFNO"):     [(13.5, 0.1), (12.8, 0.1), (13.0, 0.1)],
        (NS_4, "F-FNO base"): [(15.4, 0.3), (14.9, 0.4), (15.1, 0.2)],
        (NS_4, "F-FNO"):      [(13.0, 0.1), (12.4, 0.1), (12.7, 0.2)],
        (NS_4, "BFNO"):       [(13.7, 0.1), (12.6, 0.1), (12.2, 0.1)],
    },
    (6, "train"): {
        (NS_4, "FNO"):        [(4.6, 0.2), (3.6, 0.1), (4.0, 0.1)],
        (NS_4, "ResFNO"):     [(3.7, 0.2), (2.9, 0.1), (2.8, 0.1)],
        (NS_4, "F-FNO base"): [(10.4, 0.3), (8.7, 0.3), (7.3, 0.1)],
        (NS_4, "F-FNO"):      [(4.1, 0.0), (3.3, 0.5), (4.0, 0.4)],
        (NS_4, "BFNO"):       [(4.4, 0.3), (3.7, 0.3), (3.4, 0.2)],
    },
    (7, "test"): {
        (NS_4, "FNO"):       [(13.5, 0.1), (13.0, 0.1), (12.6, 0.1)],
        (NS_4, "BFNO"):      [(13.7, 0.1), (12.6, 0.1), (12.2, 0.1)],
        (NS_4, "BFNO ReLU"): [(13.4, 0.2), (12.2, 0.2), (12.2, 0.1)],
    },
    (8, "test"): {
        (NS_4, "FNO"):       [(13.5, 0.1), (13.0, 0.1), (12.6, 0.1)],
        (NS_4, "FNO + BN"):  [(13.5, 0.1), (12.8, 0.2), (12.6, 0.1)],
        (NS_4, "BFNO"):      [(13.7, 0.1), (12.6, 0.1), (12.2, 0.1)],
        (NS_4, "BFNO + BN"): [(13.5, 0.1), (12.4, 0.0), (12.3, 0.1)],
    },
}
# As printed: BFNO and then FNO, at each of DEPTHS in turn.
_TABLE_5 = {
    (ADVECTION, "rel_l2"):     (1.03e-2, 6.82e-3, 6.43e-3, 1.36e-2, 6.43e-3, 1.81e-2),
    (ADVECTION, "brmse"):      (1.14e-1, 1.62e+0, 1.16e-1, 3.87e+0, 1.12e-1, 1.58e+1),
    (ADVECTION, "frmse_low"):  (7.10e-6, 7.37e-5, 7.59e-6, 2.33e-4, 7.62e-6, 1.36e-3),
    (ADVECTION, "frmse_mid"):  (5.41e-6, 1.77e-5, 5.07e-6, 3.78e-5, 4.65e-6, 1.08e-4),
    (ADVECTION, "frmse_high"): (4.20e-7, 2.03e-6, 3.60e-7, 3.20e-6, 3.60e-7, 5.18e-6),
    (BURGERS, "rel_l2"):       (5.37e-2, 5.48e-2, 4.14e-2, 5.42e-2, 3.51e-2, 6.45e-2),
    (BURGERS, "brmse"):        (4.31e-1, 4.38e-1, 2.97e-1, 3.80e-1, 2.39e-1, 4.79e-1),
    (BURGERS, "frmse_low"):    (5.67e-5, 5.70e-5, 3.63e-5, 5.08e-5, 3.08e-5, 5.31e-5),
    (BURGERS, "frmse_mid"):    (3.49e-5, 3.44e-5, 2.70e-5, 3.58e-5, 2.38e-5, 3.79e-5),
    (BURGERS, "frmse_high"):   (1.17e-6, 1.20e-6, 1.07e-6, 1.24e-6, 9.80e-7, 1.23e-6),
    (NS_3, "rel_l2"):          (4.27e-2, 4.61e-2, 4.01e-2, 4.14e-2, 3.98e-2, 3.90e-2),
    (NS_3, "brmse"):           (3.87e-2, 4.16e-2, 3.63e-2, 3.76e-2, 3.61e-2, 3.54e-2),
    (NS_3, "frmse_low"):       (4.05e-4, 4.33e-4, 3.72e-4, 3.82e-4, 3.80e-4, 3.63e-4),
    (NS_3, "frmse_mid"):       (9.59e-5, 9.03e-5, 6.53e-5, 7.73e-5, 6.22e-5, 6.15e-5),
    (NS_3, "frmse_high"):      (9.85e-6, 6.95e-6, 5.95e-6, 5.98e-6, 5.40e-6, 9.18e-6),
}
# fmt: on
_ON_A_LINE = {"brmse": 1 / 32, "frmse": 125}
_ON_A_PLANE = {"brmse": 1.0, "frmse": 31}
_RESCALING = {ADVECTION: _ON_A_LINE, BURGERS: _ON_A_LINE, NS_3: _ON_A_PLANE}

REMARKS = {
    2: "The paper's text cuts off the deviations of BFNO at depth 16.",
    4: (
        "That table gives no viscosity for Burgers' equation: we assume 0.001, which the values of "
        "Tables 3 and 5 match. Its errors of 1 are runs that did not converge."
    ),
    5: (
        "Our bRMSE and fRMSE are correctly scaled, and neither is relative. The authors' code "
        "makes bRMSE 32 times too large in 1-D, and fRMSE 125 times too small in 1-D and 31 times "
        "in 2-D: “printed” is their value, and “paper” is it rescaled. Their two advection errors "
        "at depth 4 are swapped against Table 2, and FNO's advection bRMSE stays implausible."
    ),
    7: "What the authors' code runs as BFNO's ReLU is (t + √(t² + 1)) / 2.",
}


class Value(NamedTuple):
    dataset: str
    model: str  # as the paper calls it
    depth: int
    test_set: str
    metric: str
    published: float  # on the scale of our metric
    published_std: float = nan
    printed: float = nan  # given where the table may have another scale


def published_values(table: int) -> Iterator[Value]:
    for (number, split), rows in _PERCENT.items():
        for key, row in rows.items() if number == table else ():
            for depth, percent in zip(DEPTHS, row, strict=False):
                yield Value(*key, depth, split, "rel_l2", *(round(p / 100, 3) for p in percent))
    for (dataset, metric), values in _TABLE_5.items() if table == 5 else ():
        factor = _RESCALING[dataset].get(metric.partition("_")[0])
        for place, printed in enumerate(values):
            cell = dataset, ("BFNO", "FNO")[place % 2], DEPTHS[place // 2], "test", metric
            yield Value(*cell, printed * factor, nan, printed) if factor else Value(*cell, printed)
