"""Method 2: the lines and images of an article's body, and their arrangement as blocks."""
