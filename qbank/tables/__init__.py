"""Reading users' tables, workbooks and archives, and writing CSV."""
