"""Each module here has a Typer `app`, whose commands join `likemine`. Heavy imports wait until a command runs."""
