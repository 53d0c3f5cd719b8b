"""Reads many saved pages, such as those of a WARC file, on several cores and in constant memory."""
