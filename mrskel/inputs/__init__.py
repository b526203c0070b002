"""What programs read, and how each kind of input is cut into chunks."""

from mrskel.inputs.cutting import Shared
from mrskel.inputs.images import read_image
from mrskel.inputs.points import read_points
from mrskel.inputs.text import Text, lines, words
from mrskel.inputs.text_files import read_text

__all__ = ["Shared", "Text", "lines", "read_image", "read_points", "read_text", "words"]
