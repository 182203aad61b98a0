"""report.html: the whole study on one page that needs no other file."""
