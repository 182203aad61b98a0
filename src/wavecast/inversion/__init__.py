"""Wave speeds from survey data."""
