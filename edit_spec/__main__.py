import sys

from ._cli.main import script

sys.exit(script())
