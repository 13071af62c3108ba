"""The view of a cut-point job."""
