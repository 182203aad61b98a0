"""Users' own files of fields: PDEBench's, the FNO paper's, and others like them."""
