"""Run a student's code in a process of its own.

In the grader: `Launcher` starts kernels, and `Kernel` talks to one and enforces its limits.
On the other side: `server` forks them, `sandbox` confines them, and `shell` runs the cells.
"""
