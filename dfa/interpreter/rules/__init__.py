"""The meaning of the built-in ops. Importing a module registers its rules."""
