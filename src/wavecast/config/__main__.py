"""Print the config's JSON schema: `python -m wavecast.config > config/schema.json`."""

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from wavecast.config import Config


class NothingRequired(GenerateJsonSchema):
    """Editors check one file at a time, and a preset gives only the keys that it changes."""

    def field_is_required(self, *args: Any, **kwargs: Any) -> bool:
        return False


if __name__ == "__main__":
    print(json.dumps(Config.model_json_schema(schema_generator=NothingRequired), indent=2))
