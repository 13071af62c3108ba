"""Sample sizes, signature validation and honest cut-point hazard ratios for survival studies."""

from survalid.errors import InputError
from survalid.version import VERSION as __version__

__all__ = ["InputError", "__version__"]
