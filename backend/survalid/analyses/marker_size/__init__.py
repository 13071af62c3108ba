"""Sample size for one marker whose cut will be searched for."""
