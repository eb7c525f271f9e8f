"""Packs an unpacked archive as wheels. The arguments are its version, its folder, and where to.

`stridewise` has the command, the visualizer and the Python package. The prebuilt library is more
than PyPI takes in one file, so it is dealt out to `stridewise-library-1`, `-2` and so on, which
need each other.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import zlib
from pathlib import Path

MOST_BYTES = 100_000_000
# Of the files alone, compressed. The rest is room for the zip's own tables.
PART_BYTES = 90_000_000
SHARED = Path("data/share/stridewise-wheels")
PACKAGES = Path(__file__).parents[1] / "python"
OUTLINE_NOTICE = (
    "It includes an abridged copy of the sources of Rust's standard library, which are the Rust "
    "Project Developers', under the same two licences."
)


def files_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if path.is_file())


def platform_tag(programs: list[Path]) -> str:
    machine = platform.machine().lower()
    if sys.platform == "linux":
        # The newest version of glibc whose symbols are used.
        used = (re.findall(rb"GLIBC_2\.(\d+)", program.read_bytes()) for program in programs)
        return f"manylinux_2_{max(int(minor) for minors in used for minor in minors)}_{machine}"
    if sys.platform == "darwin":
        # The oldest versions that rustc builds for.
        return "macosx_11_0_arm64" if machine == "arm64" else "macosx_10_12_x86_64"
    return sysconfig.get_platform().replace("-", "_")


def deal_out(files: list[Path]) -> list[list[Path]]:
    """As few parts as will do, of about one size."""
    sizes = {path: len(zlib.compress(path.read_bytes(), 1)) for path in files}
    parts: list[list[Path]] = [[] for _ in range(sum(sizes.values()) // PART_BYTES + 1)]
    totals = [0] * len(parts)
    for path in sorted(files, key=sizes.__getitem__, reverse=True):
        lightest = totals.index(min(totals))
        parts[lightest].append(path)
        totals[lightest] += sizes[path]
    return parts


class Packer:
    def __init__(self, version: str, contents: Path, out: Path) -> None:
        self.version, self.contents, self.out = version, contents, out
        self.command = contents / ("stridewise.exe" if os.name == "nt" else "stridewise")
        self.tag = f"py3-none-{platform_tag([self.command, *contents.glob('library/*.so')])}"

    def pack(self, name: str, about: str, needs: list[str], files: dict[Path, Path]) -> None:
        """`files` maps each place within the environment to what goes there."""
        stem = f"{name.replace('-', '_')}-{self.version}"
        licences = sorted(self.contents.glob("LICENSE-*"))
        fields = ["Metadata-Version: 2.4", f"Name: {name}", f"Version: {self.version}"]
        fields += ["Summary: Learn how tensors really work", "Requires-Python: >=3.9"]
        fields += ["License-Expression: MIT OR Apache-2.0"]
        fields += [f"License-File: {path.name}" for path in licences]
        fields += [f"Requires-Dist: {need}" for need in needs]
        wheel = ["Wheel-Version: 1.0", "Generator: xtask", "Root-Is-Purelib: false"]
        with tempfile.TemporaryDirectory() as folder:
            data, info = Path(folder, f"{stem}.data"), Path(folder, f"{stem}.dist-info")
            copies = {data / place: path for place, path in files.items()}
            copies |= {info / "licenses" / path.name: path for path in licences}
            for copy, path in copies.items():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, copy)
            (info / "METADATA").write_text("\n".join([*fields, "", about, ""]), encoding="utf-8")
            (info / "WHEEL").write_text("\n".join([*wheel, f"Tag: {self.tag}", ""]))
            pack = [sys.executable, "-m", "wheel", "pack", folder, "--dest-dir", str(self.out)]
            subprocess.run(pack, check=True)
        if (self.out / f"{stem}-{self.tag}.whl").stat().st_size > MOST_BYTES:
            sys.exit(f"{name} is past PyPI's limit of 100 MB")

    def shared(self, files: list[Path]) -> dict[Path, Path]:
        return {SHARED / path.relative_to(self.contents): path for path in files}

    def pack_command(self) -> None:
        files = self.shared(files_in(self.contents / "visualizer"))
        files[Path("scripts", self.command.name)] = self.command
        for path in files_in(PACKAGES / "stridewise"):
            if "__pycache__" not in path.parts:
                files["platlib" / path.relative_to(PACKAGES)] = path
        about = "The `stridewise` command, its visualizer, and `stridewise.watch()` for PyTorch."
        self.pack("stridewise", about, ["anywidget>=0.9"], files)

    def pack_all(self) -> None:
        self.pack_command()
        parts = deal_out(files_in(self.contents / "library"))
        names = [f"stridewise-library-{number + 1}" for number in range(len(parts))]
        about = f"A part of the library that Stridewise's notebooks link to. {OUTLINE_NOTICE}"
        for name, part in zip(names, parts, strict=True):
            needs = [f"{it}=={self.version}" for it in ["stridewise", *names] if it != name]
            self.pack(name, about, [*needs, "jupyterlab>=4.2,<5"], self.shared(part))


if __name__ == "__main__":
    Packer(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3])).pack_all()
