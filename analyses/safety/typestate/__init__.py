"""Path-sensitive typestate analysis: following the state of one object along each path."""
