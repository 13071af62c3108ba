"""The Python door. `survalid` offers these functions under its own name."""
