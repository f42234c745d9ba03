from scorecard_report.cli import main

main()
