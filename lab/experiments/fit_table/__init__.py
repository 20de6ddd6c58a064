"""`fit-table`: a classifier or a regressor for a table, tested and saved."""
