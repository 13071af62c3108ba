"""The view of a scoring job."""
