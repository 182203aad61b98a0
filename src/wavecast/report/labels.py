"""What tables and figures call models and test sets, and the order in which they show them."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

from wavecast.models.guest_settings import is_guest
from wavecast.report.model_names import FIELD_MODEL_LABELS, MODEL_LABELS

# Runs that agree in these columns differ only in their seed.
SETUP_COLUMNS = ["dataset", "model", "variant", "depth", "learning_rate"]
METRIC_LABELS = {
    "rel_l2": "relative L²",
    "rel_max": "relative max",
    "brmse": "bRMSE",
    "frmse_low": "fRMSE low",
    "frmse_mid": "fRMSE mid",
    "frmse_high": "fRMSE high",
}
SPLIT_LABELS = {"train": "Training split", "validation": "Validation split", "test": "Test split"}
GEOLOGY_LABELS = {
    "marine_layers": "Marine layers",
    "faulted_layers": "Faulted layers",
    "salt_bodies": "Salt bodies",
}
# All the families, taken together. No family can have this name.
FAMILIES = "All families"
_MODEL_LABELS = MODEL_LABELS | FIELD_MODEL_LABELS
_QUALIFIERS = {"variant": "{}", "dataset": "{}", "depth": "depth {}", "learning_rate": "lr {}"}


def model_label(model: str) -> str:
    return _MODEL_LABELS.get(model, model)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def set_label(test_set: str) -> str:
    return (SPLIT_LABELS | GEOLOGY_LABELS).get(
        test_set, re.sub(r"^family_(\d+)$", r"Family \1", test_set)
    )


def ordered_sets(test_sets: Iterable[str]) -> list[str]:
    """The splits, then the numbered families, then users' own sets in the order given."""

    def rank(name: str) -> tuple[int, int]:
        if name in SPLIT_LABELS:
            return 0, list(SPLIT_LABELS).index(name)
        number = re.fullmatch(r"family_(\d+)", name)
        return (1, int(number[1])) if number else (2, 0)

    return sorted(dict.fromkeys(test_sets), key=rank)


def ordered_entries(model_of: Mapping[str, str]) -> list[str]:
    """The config's entries, given with their architectures, grouped as in tables."""
    order = [*MODEL_LABELS, *model_of.values()]
    return sorted(model_of, key=lambda entry: order.index(model_of[entry]))


def entries(runs: pd.DataFrame) -> pd.Series:
    """The name of each row's entry in the config's `models`."""
    return runs["variant"].where(runs["variant"] != "", runs["model"])


def labelled(runs: pd.DataFrame) -> pd.DataFrame:
    """Add `label`, an ordered category: the model, and what tells its set-ups apart."""
    if runs.empty:
        raise ValueError("There are no results to show. Train and evaluate a model first.")
    columns = [column for column in SETUP_COLUMNS if column in runs]
    setups = runs[columns].drop_duplicates()
    labels = []
    for model in dict.fromkeys([*MODEL_LABELS, *setups["model"]]):
        labels.append(_labelled_setups(model, setups[setups["model"] == model]))
    setups = pd.concat(labels)
    setups["label"] = pd.Categorical(setups["label"], setups["label"].unique(), ordered=True)
    return runs.merge(setups, on=columns, how="left")


def _labelled_setups(model: str, setups: pd.DataFrame) -> pd.DataFrame:
    # A variant is the user's own name, and always shows. Others show if they separate set-ups.
    telling = ["variant"] if "variant" in setups else []
    for column in _QUALIFIERS:
        if column in setups and column not in telling:
            so_far = setups.duplicated(["model", *telling]).sum()
            if setups.duplicated(["model", *telling, column]).sum() < so_far:
                telling.append(column)
    # fno-relu reads as "FNO (relu)", unless that could be another variant's label.
    all_prefixed = all(n.startswith(f"{model}-") for n in setups.get("variant", ()) if n)
    labels = []
    for _, setup in setups.iterrows():
        given = [column for column in telling if pd.notna(setup[column]) and setup[column] != ""]
        detail = ", ".join(_QUALIFIERS[column].format(setup[column]) for column in given)
        detail = detail.removeprefix(f"{model}-") if all_prefixed else detail
        # Runs that share a label are pooled, so an entry named "FNO" must not pass for ours.
        if is_guest(model) and detail in _MODEL_LABELS.values():
            labels.append(f"{detail} ({model})")
        # A user's own network goes by its entry, as does a variant that names its model already.
        elif (detail and is_guest(model)) or detail.startswith(f"{model_label(model)}_"):
            labels.append(detail)
        else:
            labels.append(f"{model_label(model)} ({detail})" if detail else model_label(model))
    return setups.assign(label=pd.array(labels, dtype=str))
