"""Writes random C programs that are free of undefined behaviour."""
