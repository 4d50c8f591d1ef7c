"""From a file and a formula to a summary, plain sentences and a page that can be passed on."""

from course.teaching.report.effects import describe
from course.teaching.report.study import Study, run

__all__ = ["Study", "describe", "run"]
