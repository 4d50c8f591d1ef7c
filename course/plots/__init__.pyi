from . import look as look
from .surface import heatmap as heatmap
from .diagnostics import binned_residuals as binned_residuals
from .diagnostics import calibration as calibration
from .diagnostics import confusion_matrix as confusion_matrix
from .diagnostics import roc_curve as roc_curve
from .curves import fitted_curve as fitted_curve
from .stamp import stamp as stamp
