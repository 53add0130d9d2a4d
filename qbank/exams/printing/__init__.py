"""The files that are made from an issued exam."""
