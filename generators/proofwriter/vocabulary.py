"""Words for rule theories, chosen so that none suggests or rules out another."""

ATTRIBUTES = (
    "agile", "ambitious", "artistic", "bold", "busy", "calm", "careful", "cheerful", "curious",
    "elegant", "famous", "forgetful", "frugal", "funny", "gentle", "grateful", "healthy", "honest",
    "humble", "hungry", "loyal", "lucky", "married", "musical", "nostalgic", "observant", "pale",
    "polite", "practical", "punctual", "rich", "romantic", "sleepy", "slim", "strict", "strong",
    "stubborn", "talkative", "tall", "tidy",
)  # fmt: skip

ANIMAL_VERBS = (
    "admire", "groom", "call", "describe", "help", "feed", "film", "follow", "greet", "guard",
    "fear", "lift", "observe", "track", "own", "pat", "praise", "remember", "rescue", "shelter",
    "paint", "startle", "tickle", "train", "weigh", "amuse", "adopt", "examine", "protect", "wake",
)  # fmt: skip
"""What a person does to an animal. Each verb, here and below, takes a plain -s."""
MORE_ANIMAL_VERBS = (
    "applaud", "avoid", "borrow", "chase", "comfort", "count", "cuddle", "defend", "discover",
    "draw", "escort", "find", "frighten", "hear", "herd", "hold", "hug", "inspect", "lead", "meet",
    "name", "notice", "nudge", "photograph", "recognize", "reward", "stroke", "tame", "visit",
    "walk", "welcome", "sponsor",
)  # fmt: skip
"""Theories with traps need more."""

ANIMALS = (
    "alpaca", "badger", "beaver", "bison", "camel", "crab", "crane", "crow", "deer", "donkey",
    "dove", "duck", "elk", "emu", "falcon", "ferret", "finch", "fox", "frog", "gecko", "goat",
    "goose", "hare", "heron", "ibis", "koala", "lamb", "lemur", "llama", "lynx", "mole", "moose",
    "mule", "newt", "otter", "owl", "panda", "parrot", "pony", "puffin", "quail", "raven", "robin",
    "seal", "sloth", "stork", "swan", "toad", "turtle", "walrus", "yak", "zebra",
)  # fmt: skip

PERSON_VERBS = ("advise", "employ", "invite", "trust", "tutor")
"""What one person does to another. None of these goes both ways by its meaning."""
