def initials(name):
    """
    >>> initials("ada king")
    'AK'
    >>> initials("alan m turing")
    'AMT'
    """
    ...
