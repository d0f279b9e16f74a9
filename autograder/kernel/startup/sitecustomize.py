"""Python runs this at start-up, so a spawned worker shares the kernel's semaphores."""

if __name__ == "sitecustomize":
    import private_ipc

    private_ipc.install()
