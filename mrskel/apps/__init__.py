"""Ready-made programs. Each is written with the public interface alone, so yours can be as fast."""

from mrskel.apps.histogram import histogram
from mrskel.apps.word_count import word_count

__all__ = ["histogram", "word_count"]
