from portfolio_optimiser._cli import main

main()
