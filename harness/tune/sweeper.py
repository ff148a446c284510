"""A process that outlives a killed run, to end its Ray processes and remove its scratch folder.

Left alone, Ray's agents spend a minute or more reporting the death to a server that is gone.
"""

import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def sweeping(scratch: Path) -> Iterator[None]:
    command = [sys.executable, "-P", __file__, str(scratch)]
    quiet = subprocess.DEVNULL
    # In a session of its own, which a signal to the run's process group does not reach.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    ) as sweeper:
        try:
            yield
        finally:
            sweeper.kill()


def _kill_ray(scratch: Path) -> bool:
    """Whether any process was left. Ray names the folder in a process's flags, until that process
    retitles itself; by then it has its logs open there."""
    import psutil

    found, logs = False, scratch.resolve()
    for process in psutil.process_iter(["cmdline", "open_files"]):
        words, files = process.info["cmdline"] or [""], process.info["open_files"] or ()
        flagged = any(word.startswith("--") and f"={scratch}/" in word for word in words)
        logging = any(Path(file.path).is_relative_to(logs) for file in files)
        if flagged or (words[0].startswith("ray::") and logging):
            with suppress(psutil.Error):
                process.kill()
                found = True
    return found


if __name__ == "__main__":
    sys.stdin.read()  # ends when the run does
    while _kill_ray(Path(sys.argv[1])):
        time.sleep(0.2)
    shutil.rmtree(sys.argv[1], ignore_errors=True)
