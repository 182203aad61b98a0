"""The paper's theory, computed."""
