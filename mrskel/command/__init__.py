"""`mrskel run`: an application on the user's files.

`arguments` reads the command line, `applications` makes an `Answer`, `formats` writes it out, and
`running` joins them and turns every failure into one line.
"""

from mrskel.command.running import run

__all__ = ["run"]
