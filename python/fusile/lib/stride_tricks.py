"""Views with strides of one's own, like `numpy.lib.stride_tricks`."""

from fusile._core import as_strided, sliding_window_view

__all__ = ["as_strided", "sliding_window_view"]
