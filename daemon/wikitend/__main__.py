import sys

from wikitend.cli import main

sys.exit(main())
