"""The built-in passes, one in each module. Each is a client of the analyses."""
