"""What can go wrong with data, in words that a user can act on."""


class DataError(ValueError):
    """The data, or the way it was asked for, is wrong. The message is one line."""


class Unavailable(DataError):
    """The files are not here and cannot be fetched. The message says how to get them."""
