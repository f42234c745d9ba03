"""Turn the HTML of a document into a Word file, by its elements and its style sheet."""
