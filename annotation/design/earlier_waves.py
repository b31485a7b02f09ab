"""What a study's earlier waves ask of its plan. A first wave has none, and is asked nothing."""

from dataclasses import replace

from annotation.design.attempts import among
from annotation.design.successes import StudiedAttack
from annotation.models import Item, Method, State, Study
from annotation.stats.distributions import Codes
from attacks.errors import InputError
from attacks.formats.uniform import TextForm
from attacks.services.columns import whole_numbers


class EarlierWaves:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._waves = list(study.waves.filter(wave__lt=study.wave)) if study.series else []
        self._last = self._waves[-1] if self._waves else None

    @property
    def text_form(self) -> TextForm:
        return self._last.text_form if self._last else TextForm()

    def shared_sources(self) -> Codes:
        """Those on which they compared the methods, and on which a new method is therefore best judged."""
        return self._digests(shared=True)

    def name_methods(self, attacks: list[StudiedAttack]) -> None:
        """Waves are pooled by their methods' names, so a method keeps its name and no other takes it."""
        if self._last is None:
            return
        earlier, unmatched = list(self._last.methods.all()), [attack.method for attack in attacks]
        for old in earlier:
            same_run = [method for method in unmatched if method.run_id == old.run_id]
            if matches := same_run or [method for method in unmatched if _is_run_again(old, method)]:
                unmatched = [method for method in unmatched if method is not matches[0]]
                matches[0].name = old.name
            elif self._last.state != State.CLOSED:
                wanted = f"the run “{old.run}”, or another" if old.run else "a run"
                raise InputError(
                    f"A wave keeps every method. For “{old}”, tick {wanted} with the same victim and settings. "
                    f"If an imported run has no record of those, vouch for it by renaming it “{old}”.",
                    "runs",
                )
        for method in unmatched:
            if any(method.name == old.name for old in earlier):
                method.name += f" (wave {self._study.wave})"

    def check_labels(self, labels: list[str]) -> None:
        if self._last and labels != self._last.labels:
            classes = ", ".join(self._last.labels)
            raise InputError(f"The wording is frozen, so these texts must have the same classes: {classes}.", "runs")

    def on_offer(self, attacks: list[StudiedAttack]) -> list[StudiedAttack]:
        """The successes that this wave may show."""
        if not self._study.new_texts:
            earlier = {name.casefold() for wave in self._waves for name in wave.annotators}
            if again := [name for name in self._study.annotators if name.casefold() in earlier]:
                raise InputError(f"{again[0]} has met these texts. Choose new texts or new annotators.", "new_texts")
            return attacks
        used = self._digests()
        left = [replace(a, successes=a.successes.where(~among(a.successes.sources, used))) for a in attacks]
        if not any(attack.successes for attack in left):
            raise InputError("Earlier waves have used every text of these runs. Attack more texts first.", "new_texts")
        return left

    def notes(self, form: TextForm) -> list[str]:
        if self._last and form != self.text_form:
            return ["Earlier waves showed their texts in another form, so look at the waves apart as well as pooled."]
        return []

    def _digests(self, **facts: bool) -> Codes:
        items = Item.objects.filter(study__in=self._waves, **facts).exclude(digest=None)  # practice has none
        return whole_numbers(items, "digest")[0]


def _is_run_again(old: Method, new: Method) -> bool:
    """Whether it is the same attack on the same victim, perhaps of other texts."""
    before, now = ((each.victim, each.lexicon_version, each.recipe | {"seed": 0}) for each in (old, new))
    if before != now:
        return False
    runs = [each.run for each in (old, new) if each.run]
    if len({run.victim_fingerprint for run in runs} - {""}) > 1:
        return False
    on_record = old.recipe and len(runs) == 2 and all(run.victim_fingerprint for run in runs)
    if new.run and new.run.imported and not on_record:
        return new.run.name == old.name  # the researcher's own word for it
    # Where several runs share a method, a study calls each by its run's name, which a further run will not have.
    return old.name == new.name or (bool(old.recipe) and len(runs) == 2 and runs[0].method == runs[1].method)
