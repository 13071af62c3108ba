"""Reading users' files into a Dataset, and choosing a Cohort from it."""
