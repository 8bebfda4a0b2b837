"""`launch.py SECONDS PROGRAM ..` prints a program's status, wall time, CPU time and peak memory.

A process starts with the peak memory of its parent, so the parent has to be as small as this.
"""

import os
import signal
import sys
import time

if __name__ == "__main__":
    cap, program = float(sys.argv[1]), sys.argv[2:]
    silence = [(os.POSIX_SPAWN_OPEN, fd, os.devnull, os.O_RDWR, 0) for fd in (0, 1)]
    start = time.perf_counter()
    child = os.posix_spawn(program[0], program, os.environ, file_actions=silence, setpgroup=0)
    for ending in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, lambda *_: os.killpg(child, signal.SIGKILL))
    signal.setitimer(signal.ITIMER_REAL, cap)
    _, status, usage = os.wait4(child, 0)
    wall = time.perf_counter() - start
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(os.waitstatus_to_exitcode(status), wall, usage.ru_utime + usage.ru_stime, megabytes)
