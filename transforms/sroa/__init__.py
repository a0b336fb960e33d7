"""`--sroa`: splitting stack objects into slots."""

from dfa.transforms.sroa.splitting import sroa

__all__ = ["sroa"]
