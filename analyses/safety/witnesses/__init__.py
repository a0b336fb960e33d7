"""The search for values, given by the program itself, at which a fault must happen."""
