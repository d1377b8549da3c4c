"""A saved run in the formats that other tools take."""
