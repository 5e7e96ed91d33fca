"""The pages of the review app. Each works without scripts."""
