import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def kept_secret(path: Path, *, size: int = 48) -> str:
    """The secret in `path`, made on first use and readable only by its owner."""
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft:
            draft.write(secrets.token_urlsafe(size))
            draft.flush()
            # A link is atomic and never replaces, so processes that start together agree on one secret.
            with suppress(FileExistsError):
                path.hardlink_to(draft.name)
    return path.read_text().strip()
