"""What several of this chapter's explorers draw."""

MISSED, CLEARED = "#F3CFB3", "#B8D8EA"  # positives and negatives that are called negative
