"""What a search is: its words and filters, the terms that index an article, and the passages that show a match.

Both databases hold the same numbers for each article and are asked the same question, so they find the same articles.
"""
