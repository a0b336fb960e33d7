"""The built-in analyses, one in each module. They use only the public API."""
