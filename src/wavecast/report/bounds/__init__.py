"""Tables and figures of the computed bounds."""
