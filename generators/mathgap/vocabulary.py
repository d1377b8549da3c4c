"""The people and things that problems are about."""

from dataclasses import dataclass

from lm_eval_tasks.generators.draws import Draws


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# No name is also a common word, and none starts with Q: a reply that writes "Q: 14" for a
# person's holding would look as if it ran on into another question.
FIRST_NAMES = _words("""
    Aaron Abel Ada Adam Adrian Aisha Alan Alice Alma Amir Andre Anika Anton Arjun Arthur Astrid
    Beatrice Bella Ben Bianca Boris Brenda Brian Bruno Caleb Camila Carlos Carmen Cecilia Celine
    Clara Colin Connor Cora Cyrus Damian Daniel Daphne Darius David Deepa Dennis Diana Diego Dora
    Dylan Edgar Edith Elena Elias Elsa Emil Emma Enzo Eric Esther Ethan Eva Farah Fatima Felix
    Fiona Flora Freya Gabriel Gavin Gemma George Gina Gloria Gordon Greta Gustav Hamid Hannah
    Harold Hassan Heidi Helen Henry Hilda Hiro Hugo Ian Ibrahim Ida Igor Imani Ines Ingrid Irene
    Isaac Ivan Jacob Jamal Janet Jasper Javier Joanna Jonas Jorge Joseph Judith Julia Kamal Karen
    Keiko Keith Kenji Kevin Kiran Kofi Lars Laura Leila Leo Liam Linda Lorenzo Lucy Luis Lydia
    Magnus Malik Marco Maria Martin Mateo Maya Mei Miguel Miriam Monica Nadia Naomi Nathan Neil
    Nikhil Nina Noah Nora Odette Olga Oliver Omar Oscar Otto Owen Pablo Patrick Paula Pedro Peter
    Philip Priya Rachel Rafael Ravi Rebecca Rita Robert Rohan Rosa Ruth Ryan Samir Sandra Sarah
    Sean Selma Sergei Simon Sofia Stella Sven Tamara Tariq Teresa Theo Thomas Tina Tobias Trevor
    Uma Ursula Valerie Vera Victor Vikram Vincent Vivian Walter Wanda Wendy Xavier Ximena Yara
    Yasmin Yuki Yusuf Yvonne Zainab Zelda Zoe Zoran
""")
SURNAMES = _words("""
    Abbott Alvarez Bauer Bennett Chen Costa Dubois Duncan Eriksen Evans Ferrari Fischer Garcia
    Gupta Haddad Hughes Ito Jensen Jones Khan Kowalski Larsen Lopez Mendes Murphy Nguyen Novak
    Okafor Olsen Patel Petrov Reyes Rossi Sato Silva Tanaka Torres Vargas Weber Yilmaz
""")
# The other first names are kept for irrelevant sentences.
MAX_ON_FIRST_NAME_TERMS = 100


@dataclass(frozen=True, slots=True)
class Item:
    one: str
    many: str

    def described(self, attribute: str) -> "Item":
        return Item(f"{attribute} {self.one}", f"{attribute} {self.many}")

    def counted(self, quantity: int) -> str:
        return self.one if quantity == 1 else self.many


def _item(word: str) -> Item:
    return Item(word, word + ("es" if word.endswith(("ch", "sh", "s", "x")) else "s"))


def _items(text: str) -> tuple[Item, ...]:
    return tuple(map(_item, text.split()))


@dataclass(frozen=True, slots=True)
class Topic:
    """What a problem counts, and the kinds of it that people hold if it is a category."""

    whole: Item
    parts: tuple[Item, ...] = ()


# No item is a kind of another, so a sentence about one says nothing about the rest.
OBJECTS = _items("""
    backpack balloon basket bead blanket bowl bracelet brick brush bucket button candle crayon cup
    cushion envelope eraser flag folder helmet kettle kite ladder lantern magnet marble mitten
    napkin notebook pebble pencil plate postcard ribbon spoon stamp sticker towel umbrella vase
""")
GOODS = tuple(
    Item(f"{unit} of {stuff}", f"{_item(unit).many} of {stuff}")
    for unit, stuffs in {
        "bag": "flour popcorn",
        "bottle": "lemonade vinegar",
        "box": "chalk cereal",
        "jar": "honey mustard",
        "kilogram": "rice clay",
        "liter": "milk paint",
        "meter": "wire fabric",
    }.items()
    for stuff in stuffs.split()
)
HOLDERS = _items("basket bowl bucket carton crate pouch tin tray tub")
CONTENTS = _items("bead button candle crayon eraser magnet marble pebble pencil spoon stamp")
ATTRIBUTES = _words("blue green large purple red small striped white yellow")
CATEGORIES = (
    Topic(Item("piece of fruit", "pieces of fruit"), _items("apple banana lemon peach pear plum")),
    Topic(_item("vegetable"), _items("cabbage carrot leek onion radish turnip")),
    Topic(_item("flower"), _items("carnation daffodil orchid rose sunflower tulip")),
    Topic(_item("animal"), _items("cat dog goat hamster pig rabbit")),
    Topic(_item("musical instrument"), _items("cello drum flute guitar trumpet violin")),
    Topic(_item("hand tool"), _items("chisel hammer saw screwdriver trowel wrench")),
    Topic(_item("vehicle"), _items("bus car motorcycle tractor truck van")),
    Topic(_item("garment"), _items("coat dress jacket shirt skirt sweater")),
    Topic(Item("piece of furniture", "pieces of furniture"), _items("bed chair desk sofa table")),
    Topic(_item("book"), _items("atlas cookbook novel storybook textbook")),
)
CATEGORY_ATTRIBUTES = _words("large small")


def draw_topic(draws: Draws, *, category: bool, unlike: Item | None = None) -> tuple[Item, Topic]:
    """A bare item other than `unlike`, and a topic made of it.

    The topic has an attribute, a unit or neither with equal chance. A category has no unit.
    """
    if category:
        topic = draws.pick([topic for topic in CATEGORIES if topic.whole is not unlike])
        if draws.coin():
            return topic.whole, topic
        size = draws.pick(CATEGORY_ATTRIBUTES)
        parts = tuple(part.described(size) for part in topic.parts)
        return topic.whole, Topic(topic.whole.described(size), parts)
    kind = draws.pick(("attribute", "unit", "neither"))
    item = draws.pick([one for one in (GOODS if kind == "unit" else OBJECTS) if one is not unlike])
    return item, Topic(item.described(draws.pick(ATTRIBUTES)) if kind == "attribute" else item)


def unrelated_items(bare: Item, *, category: bool) -> list[Item]:
    """Things that cannot be counted as `bare`."""
    if category:
        return [part for topic in CATEGORIES if topic.whole is not bare for part in topic.parts]
    return [item for item in OBJECTS + GOODS if item is not bare]


def draw_names(draws: Draws, people: int, extras: int) -> list[str]:
    """Distinct names. Those of the first `people` do not depend on `extras`."""
    if people <= MAX_ON_FIRST_NAME_TERMS:
        return draws.sample(FIRST_NAMES, people + extras)
    pairs = draws.sample(range(len(FIRST_NAMES) * len(SURNAMES)), people + extras)
    return [f"{FIRST_NAMES[n // len(SURNAMES)]} {SURNAMES[n % len(SURNAMES)]}" for n in pairs]
