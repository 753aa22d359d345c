"""Released pickles name this module."""

from ._metrics.chrf import delta_chr_f

__all__ = ["delta_chr_f"]
