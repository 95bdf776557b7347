from adam_label.cli import main

main()
