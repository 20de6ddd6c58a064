"""One thin command a file: parse the flags, call the lab, print."""
