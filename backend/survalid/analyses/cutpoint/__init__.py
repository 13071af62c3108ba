"""The hazard ratio at an optimal cut: one marker, a scan, or several cohorts."""
