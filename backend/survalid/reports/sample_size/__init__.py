"""The view of a sample-size job for a signature."""
