"""Explorers: live pictures that work in Jupyter and on a page with no kernel."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
