"""Keep our compiled templates beside Python's own bytecode. Compiling takes longer than rendering,
and the cache that comes with Jinja would use pickle.
"""

import marshal
import os
import sys
from contextlib import suppress
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from scorecard_report.documents.location import templates_folder


class CompiledTemplates(jinja2.BytecodeCache):
    """`variant` names all else that the compiled code depends on."""

    def __init__(self, variant: str) -> None:
        name = f"jinja-{jinja2.__version__}.{sys.implementation.cache_tag}.{variant}"
        self._folder = Path(__file__).parent / "__pycache__" / name

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        ours = filename and Path(filename).is_relative_to(templates_folder())
        return super().get_cache_key(name, filename) if ours else ""

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, ValueError, TypeError):  # absent or damaged: compile it
            checksum, code = marshal.loads((self._folder / bucket.key).read_bytes())
            if checksum == bucket.checksum:
                bucket.code = code

    def dump_bytecode(self, bucket: Bucket) -> None:
        if not bucket.key:  # a house template
            return
        draft = self._folder / f"{bucket.key}.{os.getpid()}"
        with suppress(OSError):  # a read-only installation compiles each time
            self._folder.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(marshal.dumps((bucket.checksum, bucket.code)))
            draft.replace(self._folder / bucket.key)
