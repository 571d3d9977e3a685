"""`python -m jaxevo`."""

import sys

from jaxevo.cli import command

sys.exit(command())
