"""The encoder and the language model: a Protocol each, and their back ends."""
