"""Keeps `delta_chr_f` importable from here, because pickles of older releases name it."""

from ._metrics.chrf import delta_chr_f

__all__ = ["delta_chr_f"]
