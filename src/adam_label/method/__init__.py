"""The method's stages, in pure NumPy."""
