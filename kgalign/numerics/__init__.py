"""Kernels, neighbour search, rows, storage, devices and threads."""
