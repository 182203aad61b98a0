"""Write a sweep's table of errors, and that of its learning rates."""

from pathlib import Path
from typing import Any

from wavecast.report.sweeps.error_table import write_sweep_table
from wavecast.report.sweeps.rates import write_rate_table
from wavecast.report.sweeps.scope import Scope
from wavecast.report.sweeps.values import sweep_values
from wavecast.stages.selections import read_run_errors, read_trials


def run(
    settings: dict[str, Any],
    *,
    errors: list[Path],
    rates: list[Path],
    table: list[Path],
    rate_table: list[Path],
) -> None:
    scope = Scope(**settings["scope"])
    values = sweep_values(read_run_errors(errors), scope, settings["splits"], settings["metrics"])
    write_sweep_table(values, scope, table[0].with_suffix(""))
    write_rate_table(read_trials(rates, scope), scope, rate_table[0].with_suffix(""))
