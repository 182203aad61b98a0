"""Which of the paper's tables, if any, a model of ours may stand beside."""

from collections.abc import Collection, Mapping

import pandas as pd

from wavecast.report.labels import entries
from wavecast.report.published import published_errors, published_table

MAIN_DATASET = "15hz"


class Comparison:
    """The published counterparts of the models in a frame from `labels.labelled`.

    Args:
        compare: The test sets that are the paper's (see `published.is_published`).
        activations: Of the config's entries that have a counterpart in the paper. Errors do not
            record it, so by default only the entries that are no variants count, as GELU.
    """

    def __init__(
        self, runs: pd.DataFrame, compare: Collection[str], activations: Mapping[str, str] | None
    ):
        setups = runs.drop_duplicates("label")
        if setups["dataset"].nunique() > 1:
            setups = setups[setups["dataset"] == MAIN_DATASET]
        if activations is None:
            activations = dict.fromkeys(setups["model"], "gelu")
        self._compare = compare
        self._kinds = {
            label: (model, activations[entry])
            for label, model, entry in zip(
                setups["label"], setups["model"], entries(setups), strict=True
            )
            if entry in activations
        }

    def errors(self, test_set: str, label: str) -> list[float]:
        """Those of the paper's runs."""
        known = test_set in self._compare and label in self._kinds
        return published_errors(test_set, *self._kinds[label]) if known else []

    def table_names(self, test_set: str) -> list[str]:
        kinds = self._kinds.values() if test_set in self._compare else ()
        tables = (published_table(test_set, *kind) for kind in kinds)
        return sorted({table.name for table in tables if table})
