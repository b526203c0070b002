"""Algorithmic skeletons and shared-memory MapReduce."""
