"""What must hold for an access to stay inside its array and its object."""
