"""The tables, figures and headline of a sweep. Only `figures` imports Matplotlib."""
