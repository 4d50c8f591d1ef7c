"""Keep a number and its unit on one line."""

import re
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform

# After a computed number, the text begins with the space.
BEFORE_UNIT = re.compile(r"(?:^|(?<=\d)) (?=(?:°C|mm|cm|m|ms|s|MB|GB)(?![\w’']))")


class BindUnits(SphinxTransform):
    default_priority = 710

    def apply(self, **kwargs: Any) -> None:
        for paragraph in self.document.findall(nodes.paragraph):
            for text in [child for child in paragraph.children if isinstance(child, nodes.Text)]:
                if BEFORE_UNIT.search(text):
                    paragraph.replace(text, nodes.Text(BEFORE_UNIT.sub("\N{NO-BREAK SPACE}", text)))
