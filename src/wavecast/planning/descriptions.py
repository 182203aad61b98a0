"""The tables and pictures that say what a study is made of."""

from collections.abc import Iterator

from wavecast.config.families import MaternFamily
from wavecast.models import is_guest, model_settings
from wavecast.models.registry import task_settings
from wavecast.planning.exhibits import Exhibit, in_folder
from wavecast.planning.paper import ARCHITECTURES, PROBLEMS, problem_of
from wavecast.planning.plan import Settings, with_code
from wavecast.planning.reports import Report

# Each table of families by its file name: its title, and its number in the paper.
LISTINGS = {
    "table_5": ("Families with other lengths or speeds", "Table 5"),
    "table_12": ("Families with other smoothness", "Table 12"),
    "other_families": ("Families that are no Matérn fields", ""),
}
ARCHITECTURE_CAPTION = (
    "The networks as this study builds them. The paper's 8.1 million parameters for v2 match the "
    "21 blocks of its text; its stages of 3, 3, 9 and 3 make 18, which wavecast builds by default."
)
FAMILY_CAPTION = "The laws of wave speeds on which the models are tested, without retraining."
PICTURE_CAPTION = (
    "The first training samples: a wave speed, and the solver's pressure for it. Stars are "
    "sources. Colour limits are shared, and the pressure saturates near a source."
)
SURVEY_CAPTION = (
    "The first training samples: a wave speed, with its sources (orange) and receivers (white), "
    "and the solver's responses. A row of a response is a source, and a column a receiver."
)


def architectures(report: Report) -> Settings:
    config = report.plan.config
    if not _described_models(report):
        raise ValueError(f"experiments.{report.name} has none of the architectures of table_2.")
    data, models = report.data, []
    fixed = {
        "out_channels": len(data.sources) * (1 if data.real_part else 2),
        "receivers": data.receiver_positions,
    }
    for name in _described_models(report):
        architecture = config.architecture(name)
        own = task_settings(architecture, "survey" if data.receivers else "wavefield", fixed)
        models.append(
            {
                **config.model_columns(name),
                "settings": model_settings(architecture, **config.models[name].settings | own),
                "grid": list(data.wavefield_grid),
            }
        )
    guests = {
        e["model"]: report.plan.model_code(e["model"]) for e in models if is_guest(e["model"])
    }
    counted = f"Of {', '.join(guests)}, only the parameters are known." if guests else ""
    return with_code(
        "architectures",
        models=models,
        guest_code=guests,
        note=f"{report.reduction} {counted}".strip(),
    )


def families(report: Report, listing: str) -> Settings:
    if listing not in _listings(report):
        raise ValueError(f"experiments.{report.name} scores no family that belongs in {listing}.")
    return with_code("families", families=_listings(report)[listing], note=report.reduction)


def picture(report: Report) -> Settings:
    return with_code(
        "dataset_picture",
        name=report.dataset,
        data=report.plan.assemble(report.dataset, "train"),
        real_part=report.data.real_part,
        note=report.reduction,
    )


def descriptions_of(report: Report, folder: str) -> Iterator[Exhibit]:
    """Those that the experiment's `outputs` select."""
    problem = problem_of(report.plan.config, report.dataset)

    def exhibit(stem: str, title: str, caption: str, paper: str) -> Exhibit:
        path = in_folder(stem, folder)
        return Exhibit(path, "setting", title, caption, paper if problem else "", report.name)

    if "dataset" in report.outputs:
        caption = SURVEY_CAPTION if report.data.receivers else PICTURE_CAPTION
        number = PROBLEMS[problem].dataset_figure if problem else ""
        yield exhibit("figures/dataset", f"The data set {report.dataset}", caption, number)
    if "architectures" in report.outputs and _described_models(report):
        yield exhibit("tables/table_2", "Architectures", ARCHITECTURE_CAPTION, "Table 2")
    for name in _listings(report) if "families" in report.outputs else ():
        title, number = LISTINGS[name]
        yield exhibit(f"tables/{name}", title, FAMILY_CAPTION, number)


def _described_models(report: Report) -> list[str]:
    """The paper's, and users' own."""
    kinds = {name: report.plan.config.architecture(name) for name in report.ordered_models}
    return [name for name, kind in kinds.items() if kind in ARCHITECTURES or is_guest(kind)]


def _listings(report: Report) -> dict[str, list[Settings]]:
    """The rows of each table that has a family to show. Each starts with the training family."""
    config = report.plan.config
    training = config.training_families[report.data.family]
    listings: dict[str, list[Settings]] = {}
    for name in (part for part in report.shown if part in config.families):
        law = config.families[name]
        if isinstance(law, MaternFamily):
            first, same = [], True
            if isinstance(training, MaternFamily):
                first = [{"family": "Training"} | training.model_dump(mode="json")]
                same = law.smoothness == training.smoothness
            rows = listings.setdefault("table_5" if same else "table_12", first)
            rows.append({"family": name} | law.model_dump(mode="json"))
        else:
            first = [{"family": "Training", "description": training.describe()}]
            rows = listings.setdefault("other_families", first)
            rows.append({"family": name, "description": law.describe()})
    return listings
