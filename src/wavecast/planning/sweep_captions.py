"""A sweep's tables and figures, with their captions and their numbers in the Bregman paper."""

from collections.abc import Iterator

from wavecast.planning.bregman_paper import is_papers_rollout
from wavecast.planning.exhibits import Exhibit
from wavecast.planning.sweep_reports import FIGURE, RATE_TABLE, TABLE, SweepReport
from wavecast.report.sweeps.published import BURGERS, DARCY

ERRORS = (
    "Each model's error at the learning rate that its split's validation data chose. Lower is "
    "better. The paper's splits are not ours, and a difference within the deviations means little."
)
RATES = (
    "Each split takes the rate with the least validation loss; test data play no part. A choice at "
    "an edge of the grid, or a trial that ran to its last epoch, may not be the model's best."
)
# The title, the caption and the number in the paper.
FIGURES = {
    "depth": (
        "Error against depth",
        "The test split's relative L² error, on logarithmic axes, with its deviation over the "
        "splits. Dashed lines, if any, are published. A cross at the top stands for a mean that a "
        "diverged or failed split has spoiled.",
        "Fig. 4a",
    ),
    "rollout": (
        "Rollout",
        "A model that learned one step starts from each test trajectory's first frame, and is then "
        "fed its own answers. Bars are deviations over the random splits. The paper gives its own "
        "errors only as a picture, at a depth that it does not state.",
        "Fig. 4b",
    ),
    "samples": (
        "Sample predictions",
        "The first test sample, not a chosen one. Each model is at its depth of least validation "
        "loss. Pictures are divided by the peak magnitude that their titles give; errors saturate "
        "at their 99th percentile, and grey marks values that are not numbers.",
        "Fig. 6",
    ),
    "weights": (
        "Weight densities",
        "The kernels' weights after training, pooled over layers, modes, and real and imaginary "
        "parts, less any that are exactly zero. The fits have the weights' mean and deviation σ. "
        "The paper finds FNO's Gaussian and BFNO's nearer Laplace's. FNO's start Gaussian and "
        "BFNO's at zero, and pooling modes of unequal size raises the kurtosis by itself.",
        "Fig. 7",
    ),
    "softplus": (
        "SoftPlus as a proximity operator",
        "Closed forms, not results. As β grows, g tends to 0 for t ≥ 0, and SoftPlus to ReLU. The "
        "Bregman models take β = 1000 by default.",
        "Fig. 5",
    ),
}


def sweep_exhibits(report: SweepReport) -> Iterator[Exhibit]:
    def exhibit(stem: str, title: str, caption: str, number: str = "") -> Exhibit:
        return Exhibit(stem, "sweeps", title, caption, number and f"Bregman {number}", report.name)

    name, table = report.name, report.sweep.published
    yield exhibit(TABLE.format(sweep=name), report.title, ERRORS, f"Table {table}" * bool(table))
    for figure in report.sweep.figures:
        title, caption, number = FIGURES[figure]
        stem = FIGURE.format(sweep=name, figure=figure)
        yield exhibit(stem, title, caption, number * _is_the_papers(report, figure))
    yield exhibit(RATE_TABLE.format(sweep=name), "Learning rates", RATES)


def _is_the_papers(report: SweepReport, figure: str) -> bool:
    if figure == "softplus":
        return True
    if not {"FNO", "BFNO"} <= set(report.paper_models.values()):
        return False
    if figure == "rollout":
        return any(map(is_papers_rollout, report.data))
    drawn = {BURGERS, DARCY} if figure == "samples" else {BURGERS}
    return bool(report.sweep.published and drawn & set(report.paper_datasets.values()))
