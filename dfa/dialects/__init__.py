"""The built-in dialects. Each loads when one of its ops or types is first looked up."""
