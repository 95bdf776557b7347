"""Text and progress for a terminal."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from time import monotonic
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, ProgressColumn, Task, TimeRemainingColumn
from rich.text import Text

Item = TypeVar("Item")

LOG_SECONDS = 30  # Where there is no terminal to redraw, a line this often


def plain(text: str) -> str:
    """With control characters spelled out, so that a user's text can't steer the terminal."""
    return "".join(sign if sign.isprintable() else ascii(sign)[1:-1] for sign in text)


def counted(count: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith(("x", "s")) else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def count_lines(counts: Mapping[str, int]) -> list[str]:
    width = len(f"{max(counts.values(), default=0):,}")
    return [f"  {count:>{width},}  {name}" for name, count in counts.items()]


def track(items: Iterable[Item], /, *, description: str, total: int) -> Iterator[Item]:
    """A bar on standard error, with the rate and the time left."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield from _logged(items, description, total)
        return
    columns: list[str | ProgressColumn] = [
        "{task.description:<18}",
        BarColumn(),
        MofNCompleteColumn(),
        _Rate(),
        TimeRemainingColumn(elapsed_when_finished=True),
    ]
    with Progress(*columns, console=console, refresh_per_second=4) as progress:
        yield from progress.track(items, total=total, description=description)


def _logged(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    start = last = monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if (now := monotonic()) - last >= LOG_SECONDS:
            last, rate = now, done / (now - start)
            print(
                f"{description}: {done:,}/{total:,}, {rate:.1f}/s, {(total - done) / rate:.0f} s left",
                file=sys.stderr,
            )


class _Rate(ProgressColumn):
    def render(self, task: Task) -> Text:
        speed = task.finished_speed or task.speed
        return Text(f"{speed:.1f}/s" if speed else "", style="progress.data.speed")
