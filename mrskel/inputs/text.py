"""Documents in memory."""

from collections.abc import Iterable


class Text:
    """One document or several."""

    def __init__(self, documents: str | Iterable[str], names: Iterable[str] | None = None) -> None:
        self.documents = (documents,) if isinstance(documents, str) else tuple(documents)
        self.names = tuple(map(str, range(len(self.documents))) if names is None else names)
