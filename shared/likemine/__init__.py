"""What Likemine's services share, and the Python client."""
