from verifguard.cli import main

main()
