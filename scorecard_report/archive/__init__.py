"""Packs on disk: writing, reading, signing, verifying and comparing them."""
