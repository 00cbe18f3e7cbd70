"""`python -m kgalign_cli` is `kgalign`."""

from kgalign_cli.main import main

main()
