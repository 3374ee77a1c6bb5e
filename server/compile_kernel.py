"""Compiling the kernel. Installing does it, as does `python server/compile_kernel.py [fast | checked]`."""

import ast
import hashlib
import os
import platform
import re
import runpy
import shutil
import sys
import sysconfig
import tempfile
from contextlib import chdir, suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from kernel_build.translate import PACKAGE, translated

FOLDER = Path(__file__).resolve().parent.joinpath(*PACKAGE.split("."))

# No flag names a processor, so a wheel runs on any of its architecture.
_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"
# Only neighbouring statements become vectors. Across the turns of a loop, GCC shuffles to keep a sum's order.
_FAST = ["-O3", "-fno-tree-vectorize", "-ftree-slp-vectorize", "-fno-math-errno", "-fno-wrapv", _INLINE]
_FLAGS = {False: [*_FAST, "-g0", "-w"], True: ["-O1", "-g0", "-w"]}
"""By whether indices are checked."""
# Without fused multiplication, both copies give the same digits.
_CLONES = """#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
__attribute__((target_clones("avx2", "default")))
#endif
"""
_DIRECTIVES = {
    "language_level": 3,
    "infer_types": True,
    "cdivision": True,
    "auto_pickle": False,
    "binding": False,
    "show_performance_hints": False,
}


def has_compiler() -> bool:
    command = os.environ.get("CC") or sysconfig.get_config_var("CC") or "cl"
    return sys.platform == "win32" or shutil.which(command.split()[0]) is not None


def _vectorise(generated: Path) -> None:
    """Cython has no word for a function's attributes, so they are added to what it wrote."""
    names = [
        f"{record.name}_c_{method.name}"
        for source in FOLDER.glob("*.py")
        for record in ast.parse(source.read_text("utf-8")).body
        if isinstance(record, ast.ClassDef)
        for method in record.body
        if isinstance(method, ast.FunctionDef) and "vectorised" in map(ast.unparse, method.decorator_list)
    ]
    start = re.compile(rf"^(?=static \w+ __pyx_f_\w+\d(?:{'|'.join(names)})\()", re.MULTILINE)
    generated.write_text(start.sub(lambda _: _CLONES, generated.read_text("utf-8")), "utf-8")


def _compile(source: str, checked: bool) -> Path:
    """In the current folder."""
    from Cython.Build import cythonize
    from setuptools import Distribution, Extension

    if not has_compiler():
        os.environ["CC"] = f'"{sys.executable}" -m ziglang cc -mcpu=baseline'
        os.environ["LDSHARED"] = os.environ["CC"] + " -shared"
    Path("compiled.py").write_text(source, "utf-8")
    flags = [] if sys.platform == "win32" else _FLAGS[checked]
    extension = Extension(f"{PACKAGE}.compiled", ["compiled.py"], extra_compile_args=flags)
    modules = cythonize([extension], compiler_directives=_DIRECTIVES | {"nonecheck": checked}, quiet=True)
    if not checked:
        _vectorise(Path("compiled.c"))
    command = Distribution({"ext_modules": modules}).get_command_obj("build_ext")
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath(extension.name)).resolve()


def build(variant: str) -> Path:
    """Leaves the binary beside its sources. One that was compiled before is taken from the user's cache."""
    binary: Path = runpy.run_path(str(FOLDER / "__init__.py"))["binary_of"](variant)
    source, suffix = translated(FOLDER, checked := variant == "checked"), EXTENSION_SUFFIXES[0]
    recipe = repr([source, Path(__file__).read_text("utf-8"), platform.libc_ver(), has_compiler()])
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "whytree", "kernels")
    cached = cache / (hashlib.sha256(recipe.encode()).hexdigest() + suffix)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        made = cached if cached.exists() else _compile(source, checked)
        for old in FOLDER.glob(f"_{variant}_*{suffix}"):
            old.unlink()
        shutil.copy(made, binary)
    with suppress(OSError):  # the cache only saves time
        cache.mkdir(parents=True, exist_ok=True)
        Path(shutil.copy(binary, f"{cached}.{os.getpid()}")).replace(cached)
    return binary


if __name__ == "__main__":
    print(build(sys.argv[1] if len(sys.argv) > 1 else "fast"))
