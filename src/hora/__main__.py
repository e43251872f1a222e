from hora.cli.main import main

main()
