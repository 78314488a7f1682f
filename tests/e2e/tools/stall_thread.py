"""Stops one thread as it waits in poll, where it holds no lock, until either is killed.

usage: stall_thread.py THREAD READY-FILE
"""
import ctypes
import os
import pathlib
import sys
import time

PTRACE_SEIZE = 0x4206
PTRACE_INTERRUPT = 0x4207
PTRACE_CONT = 7
WAIT_FOR_ANY_THREAD = 0x40000000

thread = int(sys.argv[1])
proc = pathlib.Path(f"/proc/{thread}")
libc = ctypes.CDLL(None, use_errno=True)


def trace(request):
    if libc.ptrace(request, thread, None, None):
        sys.exit(f"cannot trace {thread}: {os.strerror(ctypes.get_errno())}")


def call_number():
    return (proc / "syscall").read_text().split()[0]


trace(PTRACE_SEIZE)
for _ in range(500):
    waiting_in = call_number()
    if "poll" in (proc / "wchan").read_text() and call_number() == waiting_in:
        trace(PTRACE_INTERRUPT)
        os.waitpid(thread, WAIT_FOR_ANY_THREAD)
        if call_number() == waiting_in:
            pathlib.Path(sys.argv[2]).touch()
            os.waitpid(thread, WAIT_FOR_ANY_THREAD)
            break
        trace(PTRACE_CONT)
    time.sleep(0.01)
