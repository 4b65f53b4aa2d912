"""All work is a job. A job is a row in the app database; a message is only a nudge that carries its id.

A worker claims the row, holds a lease while the handler runs, and stores the result. A lost or doubled message is
therefore harmless, and Redis holds nothing that matters.
"""
