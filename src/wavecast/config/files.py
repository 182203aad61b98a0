"""Faults in a config's file, for which Snakemake would name neither the cause nor the line."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from wavecast.config.messages import ConfigError


def check_files(files: Iterable[str | os.PathLike[str]]) -> None:
    if faults := [f"{path} {fault}" for path in files for fault in _faults(Path(path))]:
        raise ConfigError(faults)


def _faults(path: Path) -> Iterator[str]:
    try:
        text = path.read_text(encoding="utf-8")
        with suppress(ValueError):  # Snakemake takes JSON too, which may hold tabs.
            if isinstance(json.loads(text), dict):
                return
        top = yaml.compose(text)
    except OSError as error:
        yield f"cannot be read: {error.strerror}."
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        yield f"is not UTF-8 text, from line {line}. Save it with the encoding UTF-8."
    except yaml.reader.ReaderError:
        yield "holds control characters, as UTF-16 does. Save it with the encoding UTF-8."
    except yaml.MarkedYAMLError as error:
        yield _syntax_fault(error, text)
    else:
        if isinstance(top, yaml.MappingNode):
            yield from _repeats(top, "")
        else:
            yield "holds no settings. Write them as `key: value`, such as `study: mine`."


def _syntax_fault(error: yaml.MarkedYAMLError, text: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if repr("\t") in str(error.problem):
        return f"has a tab on line {line}. YAML takes only spaces."
    if pasted := re.search("^[^#\n]*\N{NO-BREAK SPACE}", text, re.MULTILINE):
        line = text.count("\n", 0, pasted.start()) + 1
        return f"has a no-break space on line {line}. Type a plain space there."
    begun = f" ({error.context} from line {mark.line + 1})" if (mark := error.context_mark) else ""
    return f"is not YAML on line {line}: {error.problem}{begun}."


def _repeats(node: yaml.Node, section: str) -> Iterator[str]:
    """YAML keeps only the last of two equal keys, so a repeated section would lose settings."""
    lines: dict[str, int] = {}
    for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
        name, line = f"{section}{key.value}", key.start_mark.line + 1
        if name in lines:
            yield f"gives {name} twice, on lines {lines[name]} and {line}. Merge the two."
        lines[name] = line
        yield from _repeats(value, f"{name}.")
