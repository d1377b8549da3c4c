"""The prompt's worked examples. The reader has to know them, since models repeat them."""

EXAMPLES = {
    "Wilma has 12 conkers. Bertil has 5 fewer conkers than Wilma. Oona owns 3 conkers. Jarek has "
    "more conkers than Oona by the same amount that Wilma has more than Bertil. How many more "
    "conkers does Jarek have than Bertil?": """\
Equations:
wilma = 12 ::: Wilma has 12 conkers.
bertil = wilma - 5 ::: Bertil has 5 fewer conkers than Wilma.
oona = 3 ::: Oona owns 3 conkers.
jarek - oona = wilma - bertil ::: Jarek leads Oona by as much as Wilma leads Bertil.
Query:
jarek - bertil ::: How many more conkers does Jarek have than Bertil?""",
    "Signe starts with 9 thimbles. Then Signe gives Tancred 4 thimbles. Next, Signe gets 7 "
    "thimbles from Perpetua. How many thimbles does Signe have in the end?": """\
Equations:
signe_0 = 9 ::: Signe starts with 9 thimbles.
signe_1 = signe_0 - 4 ::: Then Signe gives Tancred 4 thimbles.
signe_2 = signe_1 + 7 ::: Next, Signe gets 7 thimbles from Perpetua.
Query:
signe_2 ::: How many thimbles does Signe have in the end?""",
    "Lorcan has 4 punnets. Each punnet holds 6 damsons. Maud has 11 quinces. How many fruits do "
    "these people have in total?": """\
Equations:
punnets = 4 ::: Lorcan has 4 punnets.
lorcan = punnets * 6 ::: Each punnet holds 6 damsons.
maud = 11 ::: Maud has 11 quinces.
Query:
lorcan + maud ::: How many fruits do these people have in total?""",
}
"""Each problem with its program."""
