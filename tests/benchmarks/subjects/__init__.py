"""One file for each benchmark. Its name is the NAME on the command line."""
