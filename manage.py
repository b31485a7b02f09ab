#!/usr/bin/env python
from advstudy.cli import main

if __name__ == "__main__":
    main()
