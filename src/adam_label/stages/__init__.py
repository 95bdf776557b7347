"""The stages that touch images, models or the repository. `pipeline.py` puts them in order."""
