"""One trainer for every model and task. `recipe` can be imported without torch."""
