"""What a sweep covers, and its share of the files that all sweeps write to."""

from dataclasses import dataclass, field

import pandas as pd

from wavecast.report.labels import entries, labelled


@dataclass(frozen=True, kw_only=True)
class Scope:
    """Only values that JSON can hold.

    Attributes:
        models, architectures: Entries of the config's `models`, and what each builds.
        table: The paper's table that stands beside ours.
        paper_datasets, paper_models: The paper's names for those of ours that are its own.
        other_grids: The data sets whose grids are not the paper's.
    """

    datasets: list[str]
    models: list[str]
    architectures: list[str]
    depths: list[int]
    seeds: list[int]
    note: str = ""
    table: int | None = None
    paper_datasets: dict[str, str] = field(default_factory=dict)
    paper_models: dict[str, str] = field(default_factory=dict)
    other_grids: list[str] = field(default_factory=list)

    def labels(self) -> pd.DataFrame:
        """`model`, `variant` and `label` of each entry, in the sweep's order."""
        pairs = zip(self.models, self.architectures, strict=True)
        rows = [(model, "" if entry == model else entry) for entry, model in pairs]
        labels = labelled(pd.DataFrame(rows, columns=["model", "variant"]))
        return labels.assign(label=labels["label"].cat.reorder_categories(list(labels["label"])))

    def own(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The sweep's rows, with `label`, by data set, model, depth and seed."""
        rows = rows[
            rows["dataset"].isin(self.datasets)
            & entries(rows).isin(self.models)
            & rows["depth"].isin(self.depths)
            & rows["seed"].isin(self.seeds)
        ]
        rows = rows.astype({"model": str, "variant": str}).merge(self.labels())
        rows["dataset"] = pd.Categorical(rows["dataset"], self.datasets, ordered=True)
        return rows.sort_values(["dataset", "label", "depth", "seed"], ignore_index=True)
