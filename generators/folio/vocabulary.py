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

_MORE_OBJECTS = {
    ("bake", "bakes", ""): (
        "bagels baguettes biscuits brownies buns cakes cookies crackers croissants cupcakes "
        "doughnuts flans macaroons muffins pies pizzas pretzels scones tarts waffles"
    ),
    ("repair", "repairs", ""): (
        "barrels boats boilers chairs doors engines fences gutters kettles lamps locks ovens "
        "phones pumps radios roofs sandals sinks toasters windows"
    ),
    ("paint", "paints", ""): (
        "bridges castles clouds deserts farms forests fountains glaciers harbors horses islands "
        "lighthouses markets meadows mountains rivers ruins sunsets volcanoes windmills"
    ),
    ("read", "reads", ""): (
        "almanacs atlases ballads biographies blogs catalogs cookbooks diaries essays fables "
        "legends letters magazines manuals memoirs mysteries myths sagas sonnets thrillers"
    ),
}


def _activities(objects: dict[tuple[str, str, str], str]) -> tuple[tuple[str, str, str], ...]:
    return tuple(
        (f"{verb} {article}{thing}", f"{third} {article}{thing}", third.title() + thing.title())
        for (verb, third, article), things in objects.items()
        for thing in things.split()
    )


ACTIVITIES = _activities(_OBJECTS)
"""The plain form, the form after "someone", and the predicate's name."""
MORE_ACTIVITIES = _activities(_MORE_OBJECTS)
"""Stories with invalid twins need more."""

GROUPS = (
    "cashier", "courier", "dentist", "firefighter", "janitor", "locksmith", "pilot", "plumber",
    "receptionist", "surveyor", "waiter", "welder",
)  # fmt: skip
"""Each takes "a" and a plain -s."""

RELATIONS = ("admires", "advises", "employs", "mentors", "trusts")
PASSIVES = dict(
    zip(RELATIONS, ("admired", "advised", "employed", "mentored", "trusted"), strict=True)
)
