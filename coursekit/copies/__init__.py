"""A student's copy of the course, which is kept up to date without touching their work."""

from coursekit.copies.news import News
from coursekit.copies.updating import update_copy

__all__ = ["News", "update_copy"]
