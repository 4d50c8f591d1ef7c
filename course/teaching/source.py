"""Show a function's real source in a chapter."""

import inspect
from collections.abc import Callable
from typing import Any

from IPython.display import Markdown


def show_source(function: Callable[..., Any]) -> Markdown:
    """The function's code, with its docstring cut to the first line."""
    head, docstring, body = inspect.getsource(function).split('"""', 2)
    return Markdown(f'```python\n{head}"""{docstring.splitlines()[0]}"""{body}```')
