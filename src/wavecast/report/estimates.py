"""How well a model's estimate of its own error tracks the true one."""

from pathlib import Path

import numpy as np
import pandas as pd

from wavecast.report.labels import labelled, ordered_sets, set_label
from wavecast.report.markup import TextTable
from wavecast.report.table_files import ABSENT, write_table

QUANTILES = {"ratio_5": 0.05, "ratio_50": 0.5, "ratio_95": 0.95}
HEADINGS = {"rank_correlation": "rank", "ratio_5": "5%", "ratio_50": "median", "ratio_95": "95%"}
CAPTION = (
    "Each sample's estimated error against its true relative L² error. Rank: Spearman's "
    "correlation within a run, averaged over the runs. Then quantiles of estimate / error, with "
    "the runs pooled: under 1, the estimate is too hopeful."
)


def estimate_quality(sample_errors: pd.DataFrame) -> pd.DataFrame:
    """A row for each test set and model. One sample that is not finite spoils its row.

    Args:
        sample_errors: As `errors.mean_errors` takes them, with `error_estimate`.
    """
    errors, rows = labelled(sample_errors), []
    for test_set in ordered_sets(errors["test_set"].unique()):
        for label, samples in errors[errors["test_set"] == test_set].groupby("label"):
            pairs = samples[["error_estimate", "rel_l2"]]
            failed = int((~np.isfinite(pairs)).any(axis=1).sum())
            row = {"test_set": test_set, "model": samples["model"].iloc[0], "label": label}
            row |= {"samples": len(samples), "failed": failed} | dict.fromkeys(HEADINGS, np.nan)
            if not failed:
                runs = pairs.groupby(samples["seed"])
                row["rank_correlation"] = np.mean([r.corr("spearman").iloc[0, 1] for _, r in runs])
                ratio = pairs["error_estimate"] / pairs["rel_l2"]
                row |= {name: ratio.quantile(share) for name, share in QUANTILES.items()}
            rows.append(row)
    return pd.DataFrame(rows)


def write_estimate_table(sample_errors: pd.DataFrame, stem: str | Path, *, note: str) -> None:
    """A row a test set, and four columns a model."""
    quality = estimate_quality(sample_errors)
    rows = []
    for test_set, models in quality.groupby("test_set", sort=False):
        rows.append([set_label(str(test_set))])
        for model in models.to_dict("records"):
            missing = "failed" if model["failed"] else ABSENT
            rows[-1] += [f"{model[k]:.2f}" if np.isfinite(model[k]) else missing for k in HEADINGS]
    groups = [(label, list(HEADINGS.values())) for label in quality["label"].unique()]
    write_table(quality, TextTable(CAPTION, note, "Test set", groups, rows, []), stem)
