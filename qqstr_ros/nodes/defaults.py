"""Writes config/tracker.yaml from the declaration of the parameters: `make settings`. Needs no ROS."""

import json
import sys
import textwrap
from pathlib import Path

from qqstr_ros.scene.parameters import Parameters

_HEAD = """\
# Every setting at its default. Copy this file, change what you need and delete the rest, then pass it as
# params_file:=FILE to the launch file or as --config FILE to qqstr. `make settings` writes it from the source.
"""


def defaults_file() -> str:
    lines = [_HEAD]
    for node, values in Parameters().model_dump(mode="json").items():
        lines += [f"/**/{node}:", "  ros__parameters:"]
        fields = type(getattr(Parameters(), node)).model_fields
        for name, value in values.items():
            lines += textwrap.wrap(fields[name].description, 120, initial_indent="    # ", subsequent_indent="    # ")
            # ROS refuses an empty list in a parameters file.
            lines.append(f"    # {name}: [...]" if value == [] else f"    {name}: {json.dumps(value)}")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(defaults_file())
