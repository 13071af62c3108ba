"""The view of a sample-size job for one marker."""
