"""One module an experiment: a function from its settings to a `Result`."""
