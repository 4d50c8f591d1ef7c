"""Maximum likelihood, one stage at a time. Start with `course.stages`.

The public names are listed in `__init__.pyi`, and each is loaded when first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
