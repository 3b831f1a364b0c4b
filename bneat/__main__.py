import sys

from bneat.cli import main

sys.exit(main())
