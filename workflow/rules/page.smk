"""The page that shows the whole study."""
