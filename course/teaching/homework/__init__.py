"""Homework: a survey for each student, and marking that runs none of her code."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
