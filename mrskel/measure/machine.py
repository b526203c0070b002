"""What a measurement was made on, with nothing that tells whose machine it is."""

import platform
import re
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

import psutil

from mrskel.runtime import usable_cores
from mrskel.runtime.caches import Caches, caches
from mrskel.tables import counted

_PACKAGES = ("mrskel", "numba", "numpy")


@dataclass(frozen=True)
class Machine:
    """`cores` are those that the process could use. `caches` and `memory` are in bytes.

    >>> print(Machine("Z80", 1, Caches(), 2**33, "Linux x86_64", {"Python": "3.12.1"}))
    Z80, 1 core, caches of 32 KiB, 1 MiB and 8 MiB, 8 GiB of memory; Linux x86_64; Python 3.12.1
    """

    processor: str
    cores: int
    caches: Caches
    memory: int
    system: str
    versions: dict[str, str] = field(hash=False)

    @property
    def name(self) -> str:
        """Short enough for a legend."""
        return f"{self.processor}, {counted(self.cores, 'core')}"

    @property
    def hardware(self) -> tuple[object, ...]:
        """What stays the same when software is upgraded."""
        return self.processor, self.cores, self.caches, round(self.memory / 2**30)

    def __str__(self) -> str:
        first, second, third = map(binary_size, self.caches)
        sizes = f"caches of {first}, {second} and {third}, {binary_size(self.memory)} of memory"
        versions = ", ".join(f"{name} {version}" for name, version in self.versions.items())
        return f"{self.name}, {sizes}; {self.system}; {versions}"


def describe_machine() -> Machine:
    """This machine.

    >>> describe_machine().cores >= 1
    True
    """
    versions = {"Python": platform.python_version()} | {n: version_of(n) for n in _PACKAGES}
    system = f"{platform.system()} {platform.machine()}"
    memory = psutil.virtual_memory().total
    return Machine(_processor(), usable_cores(), caches(), memory, system, versions)


def version_of(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "(not installed)"


def binary_size(size: float) -> str:
    """A number of bytes, in the units that hardware comes in.

    >>> binary_size(48 * 2**10), binary_size(1.25 * 2**20)
    ('48 KiB', '1.25 MiB')
    """
    power = min((max(int(size), 1).bit_length() - 1) // 10, 4)
    return f"{float(f'{size / 1024**power:.3g}'):g} {('B', 'KiB', 'MiB', 'GiB', 'TiB')[power]}"


def _processor() -> str:
    listing = Path("/proc/cpuinfo")
    found = re.search(r"model name\s*: (.*)", listing.read_text()) if listing.exists() else None
    name = found[1] if found else platform.processor() or platform.machine()
    return " ".join(re.sub(r"\((R|TM)\)", "", name).split()) or "Unknown processor"
