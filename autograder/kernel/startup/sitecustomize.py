"""Python runs this at start-up, so a spawned worker shares the kernel's semaphores."""

if __name__ == "sitecustomize":
    import sys

    import private_ipc

    private_ipc.install()
    # A worker may not read /proc. joblib's do without psutil, but end if it fails.
    sys.modules["psutil"] = None  # type: ignore[assignment]
