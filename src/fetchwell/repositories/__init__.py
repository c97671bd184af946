"""`site` and `crawl` on a repository, which is read from its files and not from the forge's web pages.

packages.py   a package URL -> a repository and the installed version
routing.py    an address -> a repository, or an ordinary site
checkout.py   a repository -> a commit (refs.py), its snapshot (download.py), and the files to read
search.py     those files as a set of documents, which sites/search ranks and quotes
crawl.py      those files, saved
"""
