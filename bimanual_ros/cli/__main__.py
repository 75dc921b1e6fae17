"""`python -m bimanual_ros.cli` is the `bimanual` command."""

import sys

from bimanual_ros.cli.main import main

sys.exit(main())
