"""From a checkpoint on the hub or in a folder to an encoder of short texts."""
