"""`predict`: a saved table model, used on new rows."""
