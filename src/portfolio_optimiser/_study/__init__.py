"""Use cases: each passes results between the services below it."""
