"""Model selection on the clean series: the width of one hidden layer against weight decay."""
