"""What several of this chapter's explorers draw."""


def shorten(word: object, width: int = 16) -> str:
    text = str(word)
    return text if len(text) <= width else text[: width - 1] + "…"
