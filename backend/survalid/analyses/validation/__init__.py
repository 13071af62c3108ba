"""The validation job: build a signature, test it, and measure its accuracy and stability."""
