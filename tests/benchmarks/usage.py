"""The time and memory that a command or a call takes."""

import contextlib
import subprocess
import sys
import threading
import time

import psutil

POLL = 0.02  # s


def in_shell(*arguments):
    """Return the elapsed and CPU seconds and peak resident GB of a command and its kernels."""
    command = [sys.executable, "-m", "ethobook", *map(str, arguments)]
    start = time.perf_counter()
    process, seconds, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), {}, 0
    while process.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            seconds |= {member.pid: sum(member.cpu_times()[:2]) for member in family}
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(POLL)
    if process.returncode:
        sys.exit(f"Failed: {' '.join(command)}")
    return time.perf_counter() - start, sum(seconds.values()), peak / 1e9


def in_process(function, *arguments):
    """Return the CPU seconds of a call, and this process's peak resident GB during it."""
    process, done = psutil.Process(), threading.Event()
    sizes = []

    def watch():
        while not done.wait(POLL):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    start = time.thread_time()
    function(*arguments)
    done.set()
    return time.thread_time() - start, max([*sizes, process.memory_info().rss]) / 1e9
