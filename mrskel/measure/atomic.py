"""Replace a file all at once, or not at all."""

import os
import shutil
from pathlib import Path
from uuid import uuid4


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Whatever goes wrong, even a power cut, `path` holds either its old content or the new."""
    target = Path(path).resolve()  # so that a link stays a link
    draft = target.with_name(f".{uuid4().hex}.part")
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:  # The user has never heard of the draft.
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None
    finally:
        if draft.exists():
            draft.unlink()
