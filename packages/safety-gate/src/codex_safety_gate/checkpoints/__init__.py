"""Checkpoints: what each call changed in the project, kept so that it can be taken back.

The store knows the last seen version of a worktree's files. A scan before a call brings that up
to date and copies what git could not give back. A scan after it finds what the call changed.

    scope      which paths a call may change, from its effects
    hooks      when to scan
    notices    what the user and the model are told
    journal    turns and calls, and whose change each difference is
    scan       the files on disk against their last seen versions
    commits    what git holds, and so need not be copied
    store      the database: contents, tables and their limits
    worktrees  finds a worktree's journal
    restore    undo and redo, which `writer` puts on disk and `report` puts in words
    history    turns, calls and diffs as people read them
    aside      files that the model has set aside for the user
"""
