"""How well a card works, from additive counts of its scores and bins."""
