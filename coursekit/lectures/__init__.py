"""Decks: a script of slides, filled with the code and figures of the chapter's lesson."""
