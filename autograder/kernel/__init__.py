"""Run a student's code in a process of its own.

In the grader: `Launcher` starts kernels, `Kernel` talks to one, and `Family` enforces the limits.
On the other side: `server` forks them, `sandbox` confines them, `shell` runs the cells, and
`responder` answers the grader.
"""
