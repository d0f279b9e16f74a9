"""The course as a static site: its pages, notebooks, decks and the students' wheel."""
