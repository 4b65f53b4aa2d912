"""What the term commands read and write, in the forms that OAK uses."""
