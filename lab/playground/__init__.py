"""The live playground.

`session.Session` is one tab's playground as plain Python: requests go in, and state comes out.
Each of `views/` sets a problem, and `training` steps it with the rules that train everywhere.
`web/` only shows all this, on Bokeh's server.
"""
