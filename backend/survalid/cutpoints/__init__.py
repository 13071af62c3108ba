"""The search for a marker's best cut, and estimates corrected for that search."""
