"""Sources for nbgrader or otter-grader, and their students' notebooks. See docs/importing.md.

`converting` makes a source. `restoring` and `answering` read notebooks when they are graded.
"""
