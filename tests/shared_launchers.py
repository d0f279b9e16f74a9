"""Graders with the same settings share their kernels' server, which takes two seconds to start.

Every notebook still gets a fresh kernel. Tests of containment, and commands that run in a process
of their own, start their own servers.
"""

from autograder.kernel.launcher import Launcher

MOST_IDLE = 3


class SharedLauncher(Launcher):
    users = 0

    def __exit__(self, *error):
        self.users -= 1

    def close(self):
        super().__exit__()


class Launchers:
    def __init__(self):
        self.by_settings = {}  # the latest last

    def __call__(self, limits, private, labels, as_nobody):
        """`private` is not needed: no kernel can read a source or a temporary folder."""
        settings = repr((limits, labels, as_nobody))
        launcher = self.by_settings.pop(settings, None)
        self.close_idle(keep=MOST_IDLE)
        self.by_settings[settings] = launcher or SharedLauncher(limits, [], labels, as_nobody)
        self.by_settings[settings].users += 1
        return self.by_settings[settings]

    def close_idle(self, keep=0):
        idle = [settings for settings, each in self.by_settings.items() if each.users <= 0]
        for settings in idle[: max(0, len(idle) - keep)]:
            self.by_settings.pop(settings).close()
