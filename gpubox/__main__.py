from gpubox.cli.main import main

main()
