"""The 25 attributes of generated puzzles. No word of a value occurs anywhere else in a clue."""

from typing import NamedTuple


class Theme(NamedTuple):
    label: str
    phrase: str
    values: tuple[str, ...]


def _theme(label: str, phrase: str, values: str) -> Theme:
    return Theme(label, phrase, tuple(values.split()))


NAME = _theme(
    "Name", "{}", "Ada Bruno Chiara Dmitri Esme Farid Greta Hiro Imani Jonas Kavya Lucian"
)
THEMES = (
    _theme(
        "Instrument",
        "the {} player",
        "cello banjo flute harp oboe piano sitar trumpet tuba violin accordion bassoon",
    ),
    _theme(
        "Language",
        "the resident who is learning {}",
        "Arabic Basque Czech Finnish Hindi Korean Latvian Maltese Polish Swahili Tamil Welsh",
    ),
    _theme(
        "Hometown",
        "the resident who grew up in {}",
        "Accra Bergen Cusco Dublin Geneva Hanoi Izmir Kyoto Lisbon Nairobi Quito Tallinn",
    ),
    _theme(
        "Tree",
        "the resident who planted the {}",
        "alder birch cedar elm juniper larch maple oak poplar spruce willow yew",
    ),
    _theme(
        "Gemstone",
        "the resident who wears the {} ring",
        "agate amethyst beryl diamond emerald garnet jade onyx opal ruby sapphire topaz",
    ),
    _theme(
        "Game",
        "the {} champion",
        "backgammon bingo canasta checkers chess cribbage darts dominoes mahjong poker rummy "
        "snooker",
    ),
    _theme(
        "Subject",
        "the resident who studies {}",
        "algebra anatomy botany chemistry economics geology history law linguistics optics "
        "philosophy zoology",
    ),
    _theme(
        "Cheese",
        "the resident who buys {}",
        "brie camembert cheddar edam feta gouda halloumi manchego mozzarella parmesan ricotta "
        "stilton",
    ),
    _theme(
        "Herb",
        "the {} grower",
        "basil chervil coriander dill fennel lovage marjoram mint oregano parsley tarragon thyme",
    ),
    _theme(
        "Dance",
        "the {} dancer",
        "ballet bolero flamenco foxtrot jive mambo merengue polka rumba samba tango waltz",
    ),
    _theme(
        "Vehicle",
        "the resident who commutes by {}",
        "bicycle bus ferry kayak moped rickshaw scooter skateboard taxi train tram van",
    ),
    _theme(
        "Hat",
        "the resident who wears the {}",
        "beanie beret boater bonnet bowler fedora fez helmet panama sombrero trilby visor",
    ),
    _theme(
        "Dessert",
        "the resident who makes {}",
        "baklava cheesecake cobbler custard flan fudge meringue mousse sorbet strudel tiramisu "
        "trifle",
    ),
    _theme(
        "Fabric",
        "the resident with {} curtains",
        "canvas chiffon corduroy cotton denim flannel lace linen satin silk tweed velvet",
    ),
    _theme(
        "Tool",
        "the resident who borrowed the {}",
        "axe chisel clamp crowbar drill hammer ladder mallet rake shovel trowel wrench",
    ),
    _theme(
        "Constellation",
        "the resident who photographs {}",
        "Andromeda Aquila Cassiopeia Cygnus Draco Gemini Hydra Lyra Orion Pegasus Perseus Taurus",
    ),
    _theme(
        "Collection",
        "the resident who collects {}",
        "buttons clocks coins comics fossils kites maps marbles postcards puppets stamps teapots",
    ),
    _theme(
        "Jam",
        "the resident who sells {} jam",
        "apricot blackberry damson fig gooseberry guava mango peach plum quince raspberry rhubarb",
    ),
    _theme(
        "Trade",
        "the {}",
        "architect baker barber carpenter dentist electrician florist librarian pilot plumber "
        "tailor welder",
    ),
    _theme(
        "River",
        "the resident who sailed the {}",
        "Amazon Congo Danube Ganges Loire Mekong Nile Rhine Thames Volga Yukon Zambezi",
    ),
    _theme(
        "Doorknob",
        "the resident with the {} doorknob",
        "brass bronze chrome copper glass iron nickel pewter porcelain silver steel zinc",
    ),
    _theme(
        "Statue",
        "the resident with the {} statue",
        "badger camel dolphin falcon giraffe heron lynx otter panda tortoise walrus wolf",
    ),
    _theme(
        "Spice",
        "the resident who cooks with {}",
        "anise caraway cardamom cayenne cinnamon cumin ginger nutmeg paprika saffron sumac "
        "turmeric",
    ),
    _theme(
        "Workout",
        "the resident who has taken up {}",
        "archery boxing climbing cycling fencing judo karate pilates rowing skating wrestling yoga",
    ),
)
