"""Formatting results as HTML, PDF, Word, Excel and CSV. No row of data is read here."""
