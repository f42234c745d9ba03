"""Reading tables, giving columns their roles, and splitting rows into samples."""
