"""From a book to its results: building a card, and validating one that exists."""
