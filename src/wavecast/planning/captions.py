"""An experiment's tables and figures, with their captions and their numbers in the paper."""

from collections.abc import Iterator

from wavecast.planning.exhibits import Exhibit, Topic, in_folder
from wavecast.planning.paper import PROBLEMS, problem_of
from wavecast.planning.reports import SUMMARY, Report
from wavecast.report.labels import set_label
from wavecast.report.published import BY_ACTIVATION

ABLATION_FIGURES = {"identity": "Fig. 9", "leaky_relu": "Fig. 10", "relu": "Fig. 11"}
FAMILY_FIGURES = {
    **{f"family_{number}": f"Fig. E.{20 + number}" for number in range(1, 6)},
    "family_6": "Figs. 12 and E.26",
    "family_9": "Fig. 13",
    "family_10": "Fig. 14",
}

SUMMARY_TABLE = (
    "Each model's mean relative L² error on each test set, averaged over its runs. No model is "
    "retrained: a rise from the first row is the price of leaving the training family."
)
SET_TABLE = (
    "A row is a run, trained from its own seed, and a value its mean relative L² error. Where "
    "published runs stand beside ours, sharing a row means nothing: the seeds differ."
)
VIOLINS = (
    "A violin's thickness is the share of samples with that error, on a logarithmic axis, with a "
    "model's runs pooled. Dots are the means of our runs; triangles, if any, those of the paper's."
)
CURVES = (
    "The loss is the mean relative L² error, and a line is a run. The training loss is averaged "
    "over an epoch, with stochastic depth on, so it can lie above the validation loss."
)
WAVEFIELDS = (
    "The set's first samples, not chosen ones, for the first seed. The solver's pressure and each "
    "prediction (real parts) lie over the wave speed and the size of each error, on a logarithmic "
    "scale. Panels share their colour limits, and the field saturates near the source (star)."
)
IMAGINARY_STEM = "figures/imaginary_parts"
IMAGINARY = "The same samples and errors as in the figure of real parts."
COST_TABLE = (
    "Each model's error and CPU time a sample, beside the solver's time at that same error. A "
    "model is repaid once the time that it has saved equals that spent on its data and training."
)
COST_FIGURE = (
    "Lower and further left is better. The solid line is the solver at its best for each error: a "
    "model to its right is slower than a solve that is at least as accurate."
)
ESTIMATE_TABLE = (
    "How well a model's estimate of its own error, made without a solve, tracks the true one. A "
    "rank correlation of 1 orders the samples perfectly; a ratio under 1 is too hopeful."
)
ESTIMATE_FIGURE = "A point is a sample. Below the diagonal, the estimate is too hopeful."


def exhibits_of(report: Report, folder: str) -> Iterator[Exhibit]:
    """Those that the experiment's `outputs` select."""
    paper = _paper_numbers(report)
    setting = _setting(report)

    def exhibit(stem: str, topic: Topic, title: str, caption: str) -> Exhibit:
        path = in_folder(stem, folder)
        return Exhibit(
            path, topic, f"{title} ({setting})", caption, paper.get(stem, ""), report.name
        )

    by_kind = {
        "summary": [
            exhibit(f"tables/{SUMMARY}", "errors", "Errors on every test set", SUMMARY_TABLE),
            exhibit("figures/violins_ood", "errors", "Spread on every test set", VIOLINS),
        ],
        "violins": [exhibit("figures/violins_test", "errors", "Spread in distribution", VIOLINS)],
        "tables": [
            exhibit(f"tables/{name}", "errors", f"Errors by run: {set_label(parts[0])}", SET_TABLE)
            for name, parts in report.tables.items()
            if name != SUMMARY
        ],
        "wavefields": [
            exhibit(
                f"figures/wavefields_{part}",
                "wavefields",
                f"Wavefields: {set_label(part)}",
                WAVEFIELDS,
            )
            for part in report.shown
        ],
        "curves": [exhibit("figures/training_curves", "training", "Training curves", CURVES)],
        "costs": [
            exhibit("figures/error_against_time", "costs", "Error against time", COST_FIGURE),
            exhibit("tables/error_against_time", "costs", "Errors, times and outlay", COST_TABLE),
        ],
        "estimates": [
            exhibit("figures/error_estimates", "errors", "Estimated errors", ESTIMATE_FIGURE),
            exhibit("tables/error_estimates", "errors", "Quality of the estimates", ESTIMATE_TABLE),
        ],
    }
    if not report.data.real_part:
        title = f"Imaginary parts: {set_label(report.shown[0])}"
        by_kind["wavefields"].insert(1, exhibit(IMAGINARY_STEM, "wavefields", title, IMAGINARY))
    for kind, exhibits in by_kind.items():
        if kind in report.outputs and (kind != "estimates" or report.estimating):
            yield from exhibits


def _shared_activation(report: Report) -> str:
    """That of all the experiment's Fourier models; empty if they differ."""
    activations = set(report.activations.values())
    return activations.pop() if len(activations) == 1 else ""


def _setting(report: Report) -> str:
    dataset, activation = report.data, _shared_activation(report)
    words = [f"{dataset.frequency:g} Hz"]
    words += [f"{len(dataset.sources)} sources"] * (len(dataset.sources) > 1)
    words += [f"activation {activation}"] * (activation in ABLATION_FIGURES)
    return ", ".join(words)


def _paper_numbers(report: Report) -> dict[str, str]:
    """By stem, less the experiment's folder."""
    problem, activation = problem_of(report.plan.config, report.dataset), _shared_activation(report)
    numbers = {}
    if problem and activation == "gelu":
        numbers["figures/violins_test"] = PROBLEMS[problem].violins
        numbers["figures/wavefields_test"] = PROBLEMS[problem].wavefields
        numbers[IMAGINARY_STEM] = PROBLEMS[problem].imaginary_parts
    if problem == "15hz" and not report.data.real_part:
        published = BY_ACTIVATION.get(activation, {})
        for name, (part, *_) in report.tables.items():
            if name != SUMMARY and part in published:
                numbers[f"tables/{name}"] = published[part].name
        if activation == "gelu":
            numbers |= {f"figures/wavefields_{part}": n for part, n in FAMILY_FIGURES.items()}
        elif activation in ABLATION_FIGURES:
            numbers["figures/violins_test"] = ABLATION_FIGURES[activation]
    return numbers
