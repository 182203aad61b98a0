"""One thin entry point for each rule: `run(settings, **paths)` in a module of the rule's name."""
