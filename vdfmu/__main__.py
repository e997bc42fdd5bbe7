from vdfmu.cli import main

main()
