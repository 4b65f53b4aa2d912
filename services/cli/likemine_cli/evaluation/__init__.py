"""The options, input files and tables of `likemine evaluate` and `likemine tune`."""
