import sys

from qqstr_ros.cli.main import main

sys.exit(main())
