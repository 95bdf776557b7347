"""Hiding a dataset's labels, naming the boxes, and reporting how that went."""
