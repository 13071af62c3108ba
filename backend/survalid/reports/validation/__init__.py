"""The view of a validation job."""
