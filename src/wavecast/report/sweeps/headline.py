"""A sweep's test errors, cut down to what a reader wants first."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from wavecast.report.labels import counted
from wavecast.report.markup import TextTable
from wavecast.report.page.headline import LEARNED
from wavecast.report.sweeps.error_table import our_text, published_text
from wavecast.report.sweeps.scope import Scope
from wavecast.report.sweeps.values import CASE, is_least, sweep_values


class SweepHeadline(NamedTuple):
    finding: str
    table: TextTable


def sweep_headline(errors: pd.DataFrame, scope: Scope) -> SweepHeadline:
    """A row a data set and model, and a column a depth, from the rows of errors.csv."""
    values = sweep_values(errors, scope)
    columns = {
        depth: ["ours", "paper"] if own["published"].notna().any() else ["ours"]
        for depth, own in values.groupby("depth")
    }
    several, rows = len(scope.datasets) > 1, []
    for (dataset, label), own in values.groupby(["dataset", "label"]):
        rows.append([f"{dataset}, " * several + str(label)])
        for cell in own.to_dict("records"):
            texts = [our_text(cell, deviation=False), published_text(cell["published"])]
            rows[-1] += texts[: len(columns[cell["depth"]])]
    groups = [(f"Depth {depth}", names) for depth, names in columns.items()]
    table = TextTable("", scope.note, "Data set, model" if several else "Model", groups, rows, [])
    return SweepHeadline(_finding(values), table)


def _finding(values: pd.DataFrame) -> str:
    ranked = values[values.groupby(CASE)["mean"].transform("min") <= LEARNED]
    if ranked.empty:
        return f"No model errs by under {LEARNED:g}, so none is ranked."
    sentences = [_leaders(ranked), _with_depth(values)]
    if unranked := values.groupby(CASE).ngroups - ranked.groupby(CASE).ngroups:
        sentences.append(f"In {counted(unranked, 'case')} no model errs by under {LEARNED:g}.")
    return " ".join(filter(None, sentences))


def _leaders(ranked: pd.DataFrame) -> str:
    wins = ranked.groupby("label")["best"].sum()
    if len(wins) == 1:
        return "One model was scored."
    leaders = wins.index[wins == wins.max()]
    cases = counted(ranked.groupby(CASE).ngroups, "ranked case")
    verb = "errs" if len(leaders) == 1 else "each err"
    sentence = f"{' and '.join(leaders)} {verb} least in {wins.max()} of {cases}"
    if len(leaders) == 1 and ranked["published"].notna().all():
        sentence += (
            f" (paper: {is_least(ranked, 'published')[ranked['label'] == leaders[0]].sum()})"
        )
    return f"{sentence}."


def _with_depth(values: pd.DataFrame) -> str:
    """The models that gain from depth on every data set, and those that lose on every one."""
    errors = values.pivot(index=["label", "dataset"], columns="depth", values="mean").fillna(np.inf)
    shallow, deep = errors.iloc[:, 0], errors.iloc[:, -1]
    learned = np.minimum(shallow, deep) <= LEARNED
    clauses = []
    for verb, holds in (("falls", deep < shallow), ("rises", deep > shallow)):
        always = (holds & learned).groupby("label").all()
        if always.any():
            clauses.append(f"{verb} for {', '.join(always.index[always])}")
    if not clauses:
        return ""
    where = " on every data set," * (values["dataset"].nunique() > 1)
    return f"From depth {shallow.name} to {deep.name},{where} the error {'; it '.join(clauses)}."
