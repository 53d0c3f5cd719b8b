"""Compiles the modules of the `loops` packages. Where no C compiler works, the package is installed without them."""

import runpy
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCES = Path("src")
compiled = runpy.run_path(str(SOURCES / "newsloom" / "page" / "compiled.py"))

# Cython's support for memory views is built once, here, and not into every module.
SHARED_MODULE = "newsloom.page.loops._cython_support"
# The loops read untrusted pages, so bounds checks stay on.
DIRECTIVES = {"language_level": 3, "boundscheck": True, "infer_types": True}


def module_name(path):
    return ".".join(path.relative_to(SOURCES).with_suffix("").parts)


def extensions():
    sources = {}
    for package in compiled["LOOP_PACKAGES"]:
        for source in compiled["loop_sources"](SOURCES.joinpath(*package.split("."))):
            sources[module_name(source)] = source
    modules = cythonize(
        [Extension(SHARED_MODULE, []), *(Extension(name, [source.as_posix()]) for name, source in sources.items())],
        build_dir="build/cython",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=SHARED_MODULE,
    )
    for module in modules:
        module.optional = True
        if module.name in sources:
            source = sources[module.name]
            module.name = module_name(compiled["build_folder"](source) / source.name)
    return modules


class BuildLoops(build_ext):
    def build_extension(self, extension):
        if self.compiler.compiler_type == "unix":
            # Python's own -O3 -g doubles the time to build. Fused multiply-adds would round unlike Python.
            extension.extra_compile_args = ["-O2", "-g0", "-ffp-contract=off"]
        super().build_extension(extension)

    def copy_file(self, source, target, **options):
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        return super().copy_file(source, target, **options)


setup(ext_modules=extensions(), cmdclass={"build_ext": BuildLoops})
