"""Predictive analytics, written to be read. Each topic is a module of this package."""

from coursekit.source import show_source

__version__ = "0.2.0"
__all__ = ["show_source"]
