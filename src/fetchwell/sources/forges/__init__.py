"""Reads the pages of code forges from their APIs, raw files and diffs.

    address -> a forge's file fills the model -> the writer makes parts of it -> a composite body

source.py says which pages are taken, and reader.py and files.py what is asked for each kind of page. To add
a forge, write a `Forge` in a file of its own, as gitea.py does, and give it a `ForgeSource` in the table.
"""
