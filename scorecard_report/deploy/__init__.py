"""The card in the forms that production systems run, and the cases that prove them."""
