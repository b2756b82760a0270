"""What the operating system denies a worker: memory, and on Linux files, sockets and new processes."""

import ctypes
import os
import platform
import struct
import sys
import threading
import time

# Each call that a worker may make: (x86-64, AArch64). Any other fails with EPERM.
_CALLS = {
    "read": (0, 63),
    "write": (1, 64),
    "close": (3, 57),
    "stat": (4, None),
    "fstat": (5, 80),
    "lstat": (6, None),
    "poll": (7, None),
    "lseek": (8, 62),
    "mmap": (9, 222),
    "mprotect": (10, 226),
    "munmap": (11, 215),
    "brk": (12, 214),
    "rt_sigaction": (13, 134),
    "rt_sigprocmask": (14, 135),
    "rt_sigreturn": (15, 139),
    "pread64": (17, 67),
    "select": (23, None),
    "sched_yield": (24, 124),
    "mremap": (25, 216),
    "madvise": (28, 233),
    "setitimer": (38, 103),
    "getpid": (39, 172),
    "exit": (60, 93),
    "getrusage": (98, 165),
    "gettid": (186, 178),
    "futex": (202, 98),
    "getdents64": (217, 61),
    "restart_syscall": (219, 128),
    "clock_gettime": (228, 113),
    "clock_nanosleep": (230, 115),
    "exit_group": (231, 94),
    "newfstatat": (262, 79),
    "pselect6": (270, 72),
    "ppoll": (271, 73),
    "set_robust_list": (273, 99),
    "getrandom": (318, 278),
    "rseq": (334, 293),
}
_OPENAT = (257, 56)
_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}


def confine(megabytes: int) -> None:
    """Limit this process for good. Threads that it needs must be started first."""
    if sys.platform == "win32":
        _join_limited_job(megabytes << 20)
    else:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
        if sys.platform == "darwin":
            threading.Thread(target=_exit_when_larger, args=(megabytes << 20,), daemon=True).start()
        else:
            inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
            size = megabytes << 20 if inherited == resource.RLIM_INFINITY else min(inherited, megabytes << 20)
            resource.setrlimit(resource.RLIMIT_AS, (size, size))
        if sys.platform == "linux" and platform.machine() in _ARCHITECTURES and sys.maxsize > 2**32:
            _filter_system_calls(*_ARCHITECTURES[platform.machine()])


def _filter_system_calls(column: int, architecture: int) -> None:
    """Install a seccomp filter. Files may still be opened for reading, as late imports need that."""
    load, jump_if_equal, jump_if_any_bit, finish = 0x20, 0x15, 0x45, 0x06
    allow, deny = (finish, 0, 0, 0x7FFF0000), (finish, 0, 0, 0x00050001)
    call_number, call_architecture, third_argument = 0, 4, 32
    writing = 0o1 | 0o2 | 0o100 | 0o1000  # O_WRONLY, O_RDWR, O_CREAT, O_TRUNC
    steps = [
        (load, 0, 0, call_architecture),
        (jump_if_equal, 1, 0, architecture),
        deny,
        (load, 0, 0, call_number),
    ]
    for numbers in _CALLS.values():
        if (number := numbers[column]) is not None:
            steps += [(jump_if_equal, 0, 1, number), allow]
    steps += [(jump_if_equal, 0, 3, _OPENAT[column]), (load, 0, 0, third_argument)]
    steps += [(jump_if_any_bit, 1, 0, writing), allow, deny]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl = ctypes.CDLL(None, use_errno=True).prctl
    prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_char_p, ctypes.c_ulong, ctypes.c_ulong]
    no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    if prctl(no_new_privileges, 1, None, 0, 0) or prctl(set_seccomp, filter_mode, program, 0, 0):
        raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")


def _exit_when_larger(size: int) -> None:
    """macOS accepts no limit on address space, so a thread watches the resident size."""
    if sys.platform != "win32":
        import resource

        while resource.getrusage(resource.RUSAGE_SELF).ru_maxrss < size:
            time.sleep(0.05)
        os._exit(1)


def _join_limited_job(size: int) -> None:
    """Put this process in a job object that caps its memory and allows no second process."""
    if sys.platform == "win32":
        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        kernel.CreateJobObjectW.restype = ctypes.c_void_p
        job, this_process = ctypes.c_void_p(kernel.CreateJobObjectW(None, None)), ctypes.c_void_p(-1)
        active_processes, process_memory, extended_limits = 0x8, 0x100, 9
        # JOBOBJECT_EXTENDED_LIMIT_INFORMATION: the basic limits, six I/O counters, four sizes.
        basic = (0, 0, active_processes | process_memory, 0, 0, 1, 0, 0, 0)
        limits = struct.pack("qqINNINII6Q4N", *basic, *[0] * 6, size, 0, 0, 0)
        if not (
            kernel.SetInformationJobObject(job, extended_limits, limits, len(limits))
            and kernel.AssignProcessToJobObject(job, this_process)
        ):
            raise ctypes.WinError(ctypes.get_last_error())
