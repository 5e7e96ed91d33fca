"""The product's words, as frozen types. Import each from its module, so that a command loads only what it uses."""
