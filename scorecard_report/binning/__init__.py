"""From a column to its bins, with their weight of evidence."""
