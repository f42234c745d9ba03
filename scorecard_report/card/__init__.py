"""The card: its points, how it scores, and the forms in which it travels."""
