"""From spreadsheets, Parquet files and data frames to statements. See docs/tables.md."""
