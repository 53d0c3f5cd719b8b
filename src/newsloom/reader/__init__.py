"""From one URL to one article: fetch it, render it where needed, extract it and merge its pages."""
