"""An import path of release 0.2. The code is in `kgalign_adapters.read.meaning`."""
