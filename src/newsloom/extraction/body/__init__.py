"""Method 2: the lines and images of an article's body.

`select` chooses them by the network's output. `read` turns them into blocks, whoever chose them.
"""
