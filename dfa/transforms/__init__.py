"""The transforms. Each is imported when its pass is first asked for."""
