"""Specialised programs that use nothing of mrskel. The threaded ones are in `mrskel.thesis`."""
