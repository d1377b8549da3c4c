"""The parts of a report, as tables and sentences that every format can show."""
