"""What several of this chapter's explorers draw."""

from coursekit.widgets.engine.style import GREEN, PURPLE

COLOURS, TINTS = (GREEN, PURPLE), ("#E0F3EE", "#F8EBF2")  # of the two decisions
