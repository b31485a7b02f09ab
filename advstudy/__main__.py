from advstudy.cli import main

main()
