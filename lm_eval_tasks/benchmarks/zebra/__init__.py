"""ZebraLogic: official puzzles, fresh ones, twins and one-cell questions."""
