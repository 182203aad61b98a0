"""What the study is made of: its models, families and data sets."""
