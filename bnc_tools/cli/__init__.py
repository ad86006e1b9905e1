"""The `bnc` command, with one line for each mistake. Imports all the other folders.

arguments.py   each command's options, and the function that runs it:
commands.py    fit, predict, show, score and demo; evaluate.py and ports.py have the others
inputs.py      from options and files to the estimator's arguments, with the checks of doubts.py
report.py, sheets.py, plot.py   words and JSON, CSV, and the picture

terminal.py has notes and progress, and jobs.py runs folds in processes.
"""

import errno
import io
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager


def main(argv: Sequence[str] | None = None) -> int:
    """The exit status: 0 for success, 1 for a port that fails its check, 2 for a mistake."""
    with _ctrl_c_ends_at_once():  # the imports are slow
        from bnc_tools.classifier.preparation import UnusedClassWarning
        from bnc_tools.cli import arguments
        from bnc_tools.cli.terminal import note, silence

    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
    said = set()

    def say_once(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in said:
            said.add(str(message))
            note(str(message))

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        args = arguments.parser().parse_args(argv)
        with warnings.catch_warnings():
            warnings.simplefilter("always", UserWarning)
            warnings.simplefilter("ignore", UnusedClassWarning)
            warnings.showwarning = say_once
            status = args.run(args)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except (ValueError, OSError, MemoryError) as error:
        if _is_closed_pipe(error):  # as under `| head`
            silence(sys.stdout)
            return 141
        if isinstance(error, OSError) and error.filename:
            note(f"error: {error.filename}: {error.strerror}")
        else:
            note(f"error: {str(error) or 'out of memory'}")
        try:
            sys.stdout.flush()
        except OSError:  # such as a full disk
            silence(sys.stdout)
        return 2
    return int(status or 0)


@contextmanager
def _ctrl_c_ends_at_once() -> Iterator[None]:
    """Let Ctrl-C end the program at once. In an import, Python's exception may become another."""
    is_ours = threading.current_thread() is threading.main_thread()
    is_ours &= signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if is_ours:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


def _is_closed_pipe(error: Exception) -> bool:
    """Whether the reader of the output has gone. Windows reports that as an invalid argument, which
    for a file would come with its name."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)
