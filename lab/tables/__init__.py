"""Learning one column of a table from the others: fitting, testing, saving and predicting."""
