"""One function for each figure. `reports.render` calls them in the house style."""
