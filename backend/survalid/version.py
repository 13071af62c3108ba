"""The release number, which every result and job carries."""

VERSION = "0.1.0"
