"""Problems as plain data, their parsers, and the solvers behind them."""
