"""Renders the report and the map of its tasks, each as one page that needs no other file."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

NUMBER = re.compile(r"((?:[ηλσαβγ] = )?(?<![\w.])-?\d[\d,.]*(?:e?[-+]\d+)*%?)")
"""With its symbol, sign and exponent; also a shape such as 8-6."""


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    environment.filters["unbroken"] = unbroken
    return environment.get_template(f"{template}.html.jinja").render(values)


def unbroken(text: str) -> Markup:
    """Escaped, with each number kept on one line: browsers break after any hyphen."""
    parts = NUMBER.split(text)
    return Markup().join(
        Markup('<span class="number">{}</span>').format(part) if place % 2 else part
        for place, part in enumerate(parts)
    )
