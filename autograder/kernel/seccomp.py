"""A seccomp filter for what Landlock leaves open: sockets, file modes, and other processes.

It needs no namespace, which some distributions forbid, and it covers UDP and local sockets too.
"""

import ctypes
import errno
import os
import platform
import socket
import struct

# Each call's number on (x86-64, AArch64), or None where it does not exist.
Calls = dict[str, tuple[int, int | None]]
REFUSED: Calls = {
    "socket": (41, 198), "connect": (42, 203), "io_uring_setup": (425, 425),
    "setsid": (112, 157), "setpgid": (109, 154),  # so that one signal ends the whole family
    "add_key": (248, 217), "request_key": (249, 218), "keyctl": (250, 219),
    "shmget": (29, 194), "semget": (64, 190), "msgget": (68, 186), "memfd_create": (319, 279),
    "shmat": (30, 196), "mq_open": (240, 180), "truncate": (76, 45), "setpriority": (141, 140),
    "tkill": (200, 130), "pidfd_send_signal": (424, 424), "pidfd_getfd": (438, 438),
    "ptrace": (101, 117), "process_vm_readv": (310, 270), "process_vm_writev": (311, 271),
    "shmctl": (31, 195), "semop": (65, 193), "semctl": (66, 191), "semtimedop": (220, 192),
    "msgsnd": (69, 189), "msgrcv": (70, 188), "msgctl": (71, 187), "ioprio_set": (251, 30),
}  # fmt: skip
# These report success and do nothing, so that shutil.copy still works in the scratch folder.
IGNORED: Calls = {
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53), "fchmodat2": (452, 452),
    "chown": (92, None), "fchown": (93, 55), "lchown": (94, None), "fchownat": (260, 54),
    "utime": (132, None), "utimes": (235, None), "futimesat": (261, None), "utimensat": (280, 88),
    "setxattr": (188, 5), "lsetxattr": (189, 6), "fsetxattr": (190, 7), "setxattrat": (463, 463),
    "removexattr": (197, 14), "lremovexattr": (198, 15), "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
}  # fmt: skip
# These take a process id first, and may name only the kernel itself.
OWN_PROCESS_ONLY: Calls = {
    "kill": (62, 129), "tgkill": (234, 131), "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240), "prlimit64": (302, 261), "sched_setaffinity": (203, 122),
    "sched_setscheduler": (144, 119), "sched_setattr": (314, 274), "sched_setparam": (142, 118),
}  # fmt: skip
# These are refused by their second argument, which asks for another process to be sent SIGIO.
SET_OWNER: list[tuple[Calls, list[int]]] = [
    ({"fcntl": (72, 25)}, [8, 15]),  # F_SETOWN, F_SETOWN_EX
    ({"ioctl": (16, 29)}, [0x8901, 0x8902]),  # FIOSETOWN, SIOCSPGRP
]
PAIRS: Calls = {"socketpair": (53, 199)}
ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT = 0, 4, 16, 24  # in struct seccomp_data
ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000
X32_CALLS = 0x40000000
PR_SET_NO_NEW_PRIVS, PR_SET_SECCOMP, FILTER_MODE = 38, 22, 2
Instruction = tuple[int, int, int, int]  # operation, lines to skip if true and if false, operand


def restrict_system_calls() -> None:
    column, architecture = ARCHITECTURES[platform.machine()]
    refuse = (RETURN, 0, 0, FAIL_WITH | errno.EPERM)
    allow = (RETURN, 0, 0, ALLOW)
    own_process_only = [
        (LOAD, 0, 0, FIRST_ARGUMENT),
        (IF_EQUAL, 2, 0, 0),
        (IF_EQUAL, 1, 0, os.getpid()),
        refuse,
        allow,
    ]
    # One end of a datagram pair can send to any address; a stream reaches only the other end.
    streams_only = [
        (LOAD, 0, 0, SECOND_ARGUMENT),
        (AND, 0, 0, 0xF),  # the type, without its flags
        (IF_EQUAL, 1, 0, socket.SOCK_STREAM),
        refuse,
        allow,
    ]

    def all_but(first: int, second: int) -> list[Instruction]:
        tests = [(IF_EQUAL, 2, 0, first), (IF_EQUAL, 1, 0, second)]
        return [(LOAD, 0, 0, SECOND_ARGUMENT), *tests, allow, refuse]

    program = [(LOAD, 0, 0, ARCHITECTURE), (IF_EQUAL, 1, 0, architecture), refuse]
    program += [(LOAD, 0, 0, NUMBER), (IF_AT_LEAST, 0, 1, X32_CALLS), refuse]
    for calls, action in [
        (REFUSED, [refuse]),
        (IGNORED, [(RETURN, 0, 0, FAIL_WITH)]),
        (OWN_PROCESS_ONLY, own_process_only),
        (PAIRS, streams_only),
        *((calls, all_but(*commands)) for calls, commands in SET_OWNER),
    ]:
        for numbers in calls.values():
            if (number := numbers[column]) is not None:
                program += [(IF_EQUAL, 0, len(action), number), *action]
    install([*program, allow])


def install(program: list[Instruction]) -> None:
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *line) for line in program))
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) or libc.prctl(
        PR_SET_SECCOMP, FILTER_MODE, header, 0, 0
    ):
        raise OSError(ctypes.get_errno(), "seccomp is not available")
