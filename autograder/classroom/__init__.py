"""From a downloaded zip to uploaded grades. See docs/instructors.md."""
