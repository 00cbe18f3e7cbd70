"""The report and the review page. Both are rendered here, with every text escaped, and load nothing."""
