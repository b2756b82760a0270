"""A child and all its descendants, which end when they are killed or when this process ends in any way."""

import os
import subprocess
import sys
from contextlib import suppress
from typing import Any

if sys.platform == "win32":
    import ctypes
    import struct

    _KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
    _KERNEL.CreateJobObjectW.restype = _KERNEL.OpenProcess.restype = ctypes.c_void_p
    _CREATE_SUSPENDED, _ALL_ACCESS, _KILL_ON_JOB_CLOSE, _EXTENDED_LIMITS = 0x4, 0x1F0FFF, 0x2000, 9

    class ProcessGroup:
        """A job object. Windows ends its members when its last handle closes."""

        def __init__(self, command: Any, background: bool, **options: Any) -> None:
            flags = subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS * background
            # Suspended, so that it starts no process of its own before it is in the job.
            self.leader = subprocess.Popen(command, creationflags=flags | _CREATE_SUSPENDED, **options)
            self._job = ctypes.c_void_p(_KERNEL.CreateJobObjectW(None, None))
            limits = struct.pack("qqINNINII6Q4N", 0, 0, _KILL_ON_JOB_CLOSE, *[0] * 16)
            _KERNEL.SetInformationJobObject(self._job, _EXTENDED_LIMITS, limits, len(limits))
            process = ctypes.c_void_p(_KERNEL.OpenProcess(_ALL_ACCESS, False, self.leader.pid))
            _KERNEL.AssignProcessToJobObject(self._job, process)
            ctypes.WinDLL("ntdll").NtResumeProcess(process)
            _KERNEL.CloseHandle(process)

        def kill(self) -> None:
            _KERNEL.TerminateJobObject(self._job, 1)
            _KERNEL.CloseHandle(self._job)
            with suppress(OSError):
                self.leader.kill()

else:
    import signal

    class ProcessGroup:
        """A session, with a watchdog that kills it when a pipe from this process closes."""

        def __init__(self, command: Any, background: bool, **options: Any) -> None:
            self.leader = subprocess.Popen(command, start_new_session=True, **options)
            self._watchdog = subprocess.Popen(
                ["/bin/sh", "-c", f"read _; kill -s KILL -- -{self.leader.pid}"],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            if background:
                with suppress(OSError):  # it has ended already, or is lower than that
                    os.setpriority(os.PRIO_PROCESS, self.leader.pid, os.nice(0) + 10)

        def kill(self) -> None:
            with suppress(OSError):
                os.killpg(self.leader.pid, signal.SIGKILL)
            with self._watchdog:
                self._watchdog.kill()
