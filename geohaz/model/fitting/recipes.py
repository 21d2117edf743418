"""Estimator names, such as `forest` or `boosted+smote+changes`, and what each stands for."""

from dataclasses import dataclass

from geohaz.errors import InputError

BEST = "best"
BOOSTED_BLEND = ("boosted", "boosted-random", "boosted-shallow")

# The learners that each family averages.
FAMILIES = {
    "forest": ("forest",),
    "extra-trees": ("extra-trees",),
    "boosted": ("boosted",),
    "boosted-blend": BOOSTED_BLEND,
    "blend": (*BOOSTED_BLEND, "forest", "extra-trees"),
    "neighbours": ("neighbours",),
    "svm": ("svm",),
}
# The learners among which `+tuned` chooses.
GRIDS = {
    "forest": ("forest", "forest-smooth", "forest-wide"),
    "extra-trees": ("extra-trees", "extra-trees-smooth", "extra-trees-wide"),
    "boosted": BOOSTED_BLEND,
    "neighbours": ("neighbours", "neighbours-few", "neighbours-many"),
    "svm": ("svm", "svm-soft", "svm-hard"),
}
NOT_TREES = ("neighbours", "svm")
BALANCES = ("weights", "undersample", "smote")
OPTIONS = (*BALANCES, "changes", "reruns", "tuned")


@dataclass(frozen=True)
class Preprocessing:
    """What a learner is fed: how the classes are balanced, and whether changes and reruns are added."""

    balance: str | None = None
    changes: bool = False
    reruns: bool = False

    @property
    def suffix(self) -> str:
        options = (self.balance, self.changes and "changes", self.reruns and "reruns")
        return "".join(f"+{option}" for option in options if option)


@dataclass(frozen=True)
class Recipe:
    """Learners whose scores are averaged."""

    title: str
    learners: tuple[str, ...]
    preprocessing: Preprocessing = Preprocessing()

    @property
    def name(self) -> str:
        return self.title + self.preprocessing.suffix

    @property
    def can_be_saved(self) -> bool:
        return not self.title.startswith(NOT_TREES)


def family_recipe(family: str, preprocessing: Preprocessing | None = None) -> Recipe:
    return Recipe(family, FAMILIES[family], preprocessing or Preprocessing())


def parse_estimator(name: str) -> tuple[Recipe, ...]:
    """The recipe that a name stands for, or with `+tuned` those to choose among."""
    family, *options = name.split("+")
    if family not in FAMILIES or not set(options) <= set(OPTIONS):
        raise InputError(
            f"'{name}' is not an estimator. Give {BEST}, or one of {', '.join(FAMILIES)}, "
            f"followed by any of {', '.join('+' + option for option in OPTIONS)}."
        )
    balances = [option for option in options if option in BALANCES]
    if len(balances) > 1:
        raise InputError(f"'{name}' balances the classes twice. Keep one of {', '.join(balances)}.")
    if family == "neighbours" and "weights" in options:
        raise InputError("Nearest neighbours take no class weights. Use +undersample or +smote.")
    preprocessing = Preprocessing(
        balances[0] if balances else None, "changes" in options, "reruns" in options
    )
    if "tuned" not in options:
        return (family_recipe(family, preprocessing),)
    if family not in GRIDS:
        raise InputError(f"'{family}' averages several settings, so it has none to tune. Leave out +tuned.")
    return tuple(Recipe(learner, (learner,), preprocessing) for learner in GRIDS[family])


def saved_recipe(name: str) -> Recipe:
    """The recipe with this `Recipe.name`, which may be one that tuning chose."""
    title, plus, options = name.partition("+")
    family = next((family for family, grid in GRIDS.items() if title in grid), title)
    recipe = parse_estimator(family + plus + options)[0]
    return recipe if title == family else Recipe(title, (title,), recipe.preprocessing)
