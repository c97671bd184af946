"""`site` and `crawl` on a repository, which is read from its files and not from the forge's web pages.

packages.py   a package URL -> a repository and the installed version
refs.py       a version or an address -> a ref and its commit
checkout.py   the commit -> a snapshot of its text files (archive.py), or its tree if it is too large
search.py     the snapshot as a set of documents, which sites/search ranks and quotes (citing.py)
crawl.py      the snapshot, saved
"""
