"""The page: Bokeh draws the charts and carries the messages, and plain HTML holds the controls."""
