"""Things that a person may do, chosen so that none suggests or rules out another."""

_OBJECTS = {
    ("play", "plays", "the "): (
        "accordion banjo bassoon cello clarinet drums flute guitar harmonica harp lute mandolin "
        "oboe piano saxophone sitar trombone trumpet tuba violin"
    ),
    ("speak", "speaks", ""): (
        "Arabic Basque Bengali Czech Danish Dutch Finnish French Greek Hebrew Hungarian Italian "
        "Japanese Korean Latvian Swahili Tamil Thai Turkish Welsh"
    ),
    ("collect", "collects", ""): (
        "badges bottles buttons candles clocks coins comics dolls fossils hats keys magnets maps "
        "marbles masks postcards shells spoons stamps teapots"
    ),
    ("own", "owns", "a "): (
        "bicycle camera canoe caravan compass drone hammock kite ladder lantern microscope printer "
        "scooter sled sofa surfboard telescope tent tractor typewriter"
    ),
    ("grow", "grows", ""): (
        "basil beans cabbages carrots cherries figs garlic grapes leeks lemons melons mint onions "
        "orchids pears plums pumpkins roses tomatoes tulips"
    ),
    ("study", "studies", ""): (
        "algebra anatomy architecture astronomy chemistry ecology economics ethics genetics "
        "geography geology history law marketing nursing optics poetry psychology robotics theology"
    ),
    ("watch", "watches", ""): (
        "archery badminton ballet baseball bowling boxing cartoons cricket curling fencing golf "
        "hockey judo opera polo rowing rugby snooker tennis volleyball"
    ),
    ("sell", "sells", ""): (
        "baskets blankets boots bread carpets cheese curtains gloves honey ink jam mirrors perfume "
        "pillows rope scarves soap tiles umbrellas wallpaper"
    ),
}

ACTIVITIES = tuple(
    (f"{verb} {article}{thing}", f"{singular} {article}{thing}", singular.title() + thing.title())
    for (verb, singular, article), things in _OBJECTS.items()
    for thing in things.split()
)
"""The plain form, the form after "someone", and the predicate's name."""

GROUPS = (
    "cashier", "courier", "dentist", "firefighter", "janitor", "locksmith", "pilot", "plumber",
    "receptionist", "surveyor", "waiter", "welder",
)  # fmt: skip
"""Each takes "a" and a plain -s."""

RELATIONS = ("admires", "advises", "employs", "mentors", "trusts")
