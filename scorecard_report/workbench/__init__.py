"""The local page on which a modeller edits a card. It has no statistics of its own."""
