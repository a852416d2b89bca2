from zero_memory.cli.main import main

main()
