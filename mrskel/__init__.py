"""Algorithmic skeletons and shared-memory MapReduce."""

from mrskel import shipped

shipped.link_checkout_folders()
