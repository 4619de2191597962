from thales_tui.cli import main

main()
