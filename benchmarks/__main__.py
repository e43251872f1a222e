from benchmarks.targets import main

main()
