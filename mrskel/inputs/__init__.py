"""What programs read, and how each kind of input is cut into chunks."""
