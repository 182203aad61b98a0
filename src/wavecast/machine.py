"""What the machine has to spare."""

from pathlib import Path

import psutil


def available_bytes() -> float:
    """Free memory, within the limits that a container or a cluster job sets."""
    free = float(psutil.virtual_memory().available)
    membership = Path("/proc/self/cgroup")
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controllers, name = line.split(":", 2)
        if controllers in ("", "memory"):
            group = Path("/sys/fs/cgroup", controllers, name.lstrip("/"))
            for folder in (group, *group.parents):
                limit = folder / ("memory.limit_in_bytes" if controllers else "memory.max")
                if limit.exists() and (text := limit.read_text().strip()).isdigit():
                    free = min(free, int(text) - psutil.Process().memory_info().rss)
    return free
