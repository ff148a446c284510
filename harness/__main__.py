from augbench.harness.cli import main

main()
