"""The reader's own notes: a Markdown file whose headings are the report's questions."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

from perceptron_lab.datamodules.errors import InputError

from .chapter import Chapter

INTRODUCTION = ""
"""The key of what stands before the first question."""
FIRST_LEVEL = 4
"""A note's own headings rank below the question's."""

# HTML stays text. A picture would be fetched from elsewhere, and the page must open offline.
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")


def template(chapters: Iterable[Chapter]) -> str:
    return "".join(f"## {question.text}\n\n\n" for c in chapters for question in c.questions)


def read_notes(path: Path, chapters: Iterable[Chapter]) -> dict[str, Markup]:
    """As HTML, by the text of the question or the title of the chapter that heads them."""
    try:
        tokens = MARKDOWN.parse(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read the notes {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"the notes {path} are not UTF-8: save them as UTF-8") from None
    places = {_words(text): text for chapter in chapters for text in chapter.headings}

    notes: dict[str, list[Token]] = {}
    place, rest = INTRODUCTION, iter(tokens)
    for token in rest:
        block = [token]
        if token.type == "heading_open" and token.level == 0:
            title, closing = next(rest), next(rest)
            if _words(title.content) in places:
                place = places[_words(title.content)]
                continue
            if token.tag == "h2":
                raise InputError(_unknown(path, title.content, places))
            token.tag = closing.tag = f"h{max(FIRST_LEVEL, int(token.tag[1]))}"
            block += [title, closing]
        notes.setdefault(place, []).extend(block)
    render = MARKDOWN.renderer.render
    return {place: Markup(render(note, MARKDOWN.options, {})) for place, note in notes.items()}


def _words(heading: str) -> str:
    """Without the number, capitals and punctuation, which people copy or leave as they like."""
    return " ".join(re.findall(r"\w+", heading.lstrip("0123456789. ").casefold()))


def _unknown(path: Path, heading: str, places: dict[str, str]) -> str:
    [nearest] = get_close_matches(_words(heading), places, 1, cutoff=0)
    return (
        f'{path}: the heading "{heading}" is no question of the report. The nearest is '
        f'"{places[nearest]}"; for a heading of your own, use ###'
    )
