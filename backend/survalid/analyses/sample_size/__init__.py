"""The planner: how many patients a signature needs in order to validate."""
