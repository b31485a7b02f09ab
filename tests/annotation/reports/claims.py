"""Reads a methods paragraph claim by claim, and checks each against the study's rows. An unknown sentence fails."""

import re
from collections import Counter
from importlib.metadata import version
from statistics import fmean, median

import pytest

from annotation.analysis.schema import all_comparisons, measured
from annotation.models import Kind
from annotation.models.items import CHECKS
from annotation.questions.measures import QuestionRole, uncapitalised

CLAIMS = {}
ENDS = {
    "finished": "finished",
    "left early": "lapsed",
    "had not yet finished": "active",
    "had to stop when the study closed": "cut short",
    "found the study full": "no room",
    "withdrew": "withdrawn",
}


def claim(pattern, when=None):
    """`when` says if the paragraph must make the claim. If it is given, the claim must otherwise be absent."""

    def register(check):
        CLAIMS[re.compile(pattern + r"(?:\s+|$)")] = check, when
        return check

    return register


def check_paragraph(text, study, report):
    record, made = Record(study, report), set()
    for warning in report["warnings"]:  # which the tests of the analysis check
        assert warning in text
        text = re.sub(re.escape(warning) + r"\s*", "", text)
    while text:
        match = next(filter(None, (pattern.match(text) for pattern in CLAIMS)), None)
        assert match, f"Unchecked: {text[:200]}"
        words = (int(group) if group and group.isdecimal() else group for group in match.groups())
        assert CLAIMS[match.re][0](record, *words), f"False: {match[0]}"
        made.add(match.re)
        text = text[match.end() :]
    for pattern, (_, when) in CLAIMS.items():
        assert when is None or (pattern in made) == bool(when(record)), f"Missing or out of place: {pattern.pattern}"


class Record:
    def __init__(self, study, report):
        self.study, self.report = study, report
        self.methods = {method.name: method for method in study.methods.all()}
        self.people = list(study.volunteers.all())
        every = list(study.answers.select_related("volunteer", "item__method"))
        self.data = [answer for answer in every if answer.kind == Kind.DATA]
        self.counted = [answer for answer in self.data if not answer.volunteer.excluded]
        self.raters = {answer.volunteer for answer in self.counted}
        self.excluded = [person for person in self.people if person.excluded]
        failures = Counter(answer.volunteer for answer in every if answer.kind in CHECKS and not answer.value)
        self.failed = [person for person in self.people if failures[person] > study.failures_allowed]
        self.reinstated = [person for person in self.failed if not person.excluded]
        self.by_hand = [p for p in self.people if p not in self.failed and p.exclusions.exclude(by="").exists()]
        self.checks = Counter(study.items.filter(kind__in=CHECKS).values_list("kind", flat=True))
        self.valid = {name: v for name, v in report["validated"].items() if v["validity"]["mean"] is not None}

    def pages(self, tasks):
        codes = {question.code for task in tasks for question in task.questions}
        return list({(a.volunteer_id, a.position): a for a in self.counted if a.question in codes}.values())

    def repeats(self, tasks):
        meetings = [(page.volunteer_id, page.source) for page in self.pages(tasks)]
        return len(meetings) - len(set(meetings))

    def with_role(self, role, method):
        question = self.study.questionnaire.with_role(role)
        return [a for a in self.counted if question and a.question == question.code and a.item.method_name == method]

    def weights(self, answers):
        share = (method := answers[0].item.method).shared / method.successful
        sizes = Counter(answer.shared for answer in answers)
        return [(share if answer.shared else 1 - share) / sizes[answer.shared] for answer in answers]

    def whose_count(self, group, words):
        kept = len(self.raters.intersection(group))
        said = {"their answers count": len(group), "no answer of theirs counts": 0}
        return kept == (said[words] if words in said else int(re.search(r"\d+", words)[0]))


def names(listing):
    return re.split(", | and ", listing)


def by_name(listing):
    """From "3 (a), 4 (b) and 5 (c)"."""
    return {name: figure for figure, name in re.findall(r"(?:^|, | and )(.+?) \((.+?)\)", listing)}


claim(r"Provisional: the study is not closed\.", lambda r: r.study.state != "closed")(lambda r: True)
claim(r"The figures were computed with advstudy (\S+)\.", lambda r: True)(lambda r, v: v == version("advstudy"))
claim(r"Nobody started\.", lambda r: not r.people)(lambda r: True)
claim(r"By design, every rater was to rate the same variants\.", lambda r: r.study.every_variant)(lambda r: True)
claim(r"They could correct an answer until [^.]+\.", lambda r: r.study.annotators)(lambda r: True)
claim(r"Every text was shown in lower case, [^.]+\.", lambda r: r.study.lowercased)(
    lambda r: all(answer.item.text.islower() for answer in r.counted)
)
claim(r"Nobody judged a source twice\.")(lambda r: not r.repeats(r.study.tasks))
claim(r"Raters met some sources again when rating meaning\.", lambda r: r.repeats(r.study.tasks))(
    lambda r: not r.repeats([task for task in r.study.tasks if not task.with_role(QuestionRole.MEANING)])
)


@claim(r"We evaluated adversarial examples made by ([^.]+)\.", lambda r: True)
def victims(r, listing):
    parts = (re.fullmatch("(.+) against (.+) on (.+)", part).groups() for part in listing.split(", and by "))
    said = {name: (victim, dataset) for methods, victim, dataset in parts for name in names(methods)}
    return said == {name: (method.run.victim, method.run.dataset.name) for name, method in r.methods.items()}


@claim(
    r"We ran ([^.]+) with (?:the (\S+) search, )?the (\w+) preset, synonyms from the (\w+) lexicon"
    r"(?:, at most (\d+) queries a text)? and a cap of (\d+)% of a text’s words \(or one word, if that is more\)\.",
    lambda r: any(method.recipe for method in r.methods.values()),
)
def settings(r, methods, search, preset, lexicon, budget, cap):
    said = {"preset": preset, "lexicon": lexicon, "query_budget": budget, "max_rate": cap / 100}
    return all(r.methods[name].run.recipe == said | {"method": search or name} for name in names(methods))


@claim(r"The examples of ([^.]+) were imported\.", lambda r: not all(m.recipe for m in r.methods.values()))
def imported(r, methods):
    return names(methods) == [name for name, method in r.methods.items() if not method.run.recipe]


def attempts(r, method):
    return method.run.examples.filter(words__lte=r.study.max_words or 10**6)


@claim(
    r"Every figure covers only texts of up to (\d+) words(?:, which leaves out ([^.]+) attacked texts)?\.",
    lambda r: r.report["max_words"],
)
def length_limit(r, words, listing):
    lost = {
        name: (m.run.examples.filter(words__gt=words).count(), m.run.examples.count()) for name, m in r.methods.items()
    }
    expected = {name: f"{long} of {every}" for name, (long, every) in lost.items() if long}
    assert (by_name(listing) or dict.fromkeys(r.methods, listing) if listing else {}) == expected
    return words == r.study.max_words and all(answer.item.words <= words for answer in r.counted)


@claim(r"Of the distinct texts, less any that the victim got wrong to begin with, they flipped ([^.]+)\.")
def successes(r, listing):
    tried = {name: attempts(r, method) for name, method in r.methods.items() if not method.run.successes_only}
    return by_name(listing) == {
        name: f"{each.filter(outcome='successful').count()} of {each.count()}" for name, each in tried.items()
    }


@claim(r"Only successes are on record for ([^.]+)\.", lambda r: any(m.run.successes_only for m in r.methods.values()))
def successes_only(r, methods):
    return all(r.methods[name].run.successes_only for name in names(methods))


@claim(
    r"The texts judged were (\d+) originals? and (\d+) variants?(?:: ([^.]+))?\. "
    r"The variants had (\S+?)(?: to (\S+))? of their words changed\."
)
def texts_judged(r, originals, variants, listing, least, most):
    items = {answer.item for answer in r.counted}
    found = Counter(item.method_name for item in items)
    rates = [len(item.edit_rows) / item.words for item in items if item.method]
    return (
        (originals, variants) == (found["original"], len(rates))
        and (by_name(listing) if listing else dict.fromkeys(r.methods, str(variants)))
        == {m: str(found[m]) for m in r.methods}
        and (least, most or least) == (f"{min(rates):.1%}", f"{max(rates):.1%}")
    )


@claim(
    r"The analysis covers (\d+) answers? on (\d+) source texts? from (\d+) (volunteer|expert annotator)s?, "
    r"recruited ([^.]+)\.",
    lambda r: True,
)
def size(r, answers, sources, raters, who, how):
    return (
        (answers, sources, raters) == (len(r.counted), len({answer.source for answer in r.counted}), len(r.raters))
        and (who != "volunteer") == bool(r.study.annotators)
        and r.study.entry in how
    )


@claim(r"Of (\d+) who started, ([^.]+)\.", lambda r: r.people)
def turnout(r, started, listing):
    parts = [re.fullmatch(r"(\d+) (.+?)(?: \((.+)\))?", part).groups() for part in names(listing)]
    for count, end, fate in parts:
        group = [person for person in r.people if person.progress == ENDS[end]]
        assert len(group) == int(count)
        assert not fate or r.whose_count(group, fate.replace("answers erased", "no answer of theirs counts"))
    return started == len(r.people) == sum(int(count) for count, *_ in parts)


@claim(
    r"A full list held (?:(\d+) instructed checks?)?(?: and )?(?:(\d+) hidden identical pairs?)?, and a rule fixed in "
    r"advance was to exclude anyone who failed (?:a|more than (\d+)) checks?\. "
    r"(?:It|(Withdrawals aside), it) excluded (\d+) raters?\.",
    lambda r: r.checks,
)
def rule(r, instructed, identical, allowed, apart_from_withdrawn, failed):
    return (
        (instructed or 0, identical or 0) == (r.checks[Kind.INSTRUCTED], r.checks[Kind.IDENTICAL])
        and (allowed or 0, failed) == (r.study.failures_allowed, len(r.failed))
        and all(person.exclusions.filter(excluded=True).exists() for person in r.failed)
        and bool(apart_from_withdrawn) == any(person.progress == "withdrawn" for person in r.people)
    )


@claim(r"The researchers reinstated (\d+) of them \((.+?)\)\.", lambda r: r.reinstated)
def reinstated(r, count, fate):
    return count == len(r.reinstated) and r.whose_count(r.reinstated, fate)


@claim(
    r"By their own judgement, the researchers excluded (\d+) raters?(?:, and later reinstated (\d+) \((.+?)\))?\.",
    lambda r: r.by_hand,
)
def excluded_by_hand(r, count, later, fate):
    back = [person for person in r.by_hand if not person.excluded]
    return (count, later or 0) == (len(r.by_hand), len(back)) and (not back or r.whose_count(back, fate))


@claim(r"The figures leave out (\d+) answers? from (\d+) excluded raters?\.", lambda r: r.excluded)
def left_out(r, answers, raters):
    return (answers, raters) == (len(r.data) - len(r.counted), len(r.excluded))


@claim(r"The figures include (\d+) raters? flagged [^.]+\.", lambda r: any(person.flags for person in r.raters))
def flagged(r, count):
    return count == sum(bool(person.flags) for person in r.raters)


@claim(
    r"This was wave (\d+) of a study that ran in waves(, and showed only texts that no earlier wave had shown)?\.",
    lambda r: r.study.wave > 1 or r.study.pooled_waves.count() > 1,
)
def wave(r, number, new_texts):
    earlier = {item.digest for wave in r.study.waves.filter(wave__lt=number) for item in wave.items.all()}
    return number == r.study.wave and not (new_texts and earlier & {answer.item.digest for answer in r.counted})


@claim(r"Blind to the method, raters were asked (.+?\((?:no answers|up to [^)]+)\))\.", lambda r: True)
def tasks(r, listing):
    for task, words in zip(r.study.tasks, listing.split("; then "), strict=True):
        pages = r.pages([task])
        most, originals = re.search(
            r"\((?:no answers|up to (\d+) \w+ each(?:, (\d+%) of them originals)?)\)$", words
        ).groups()
        assert int(most or 0) == max(Counter(page.volunteer_id for page in pages).values(), default=0)
        assert (originals or "0%") == f"{fmean([not page.method_id for page in pages] or [0]):.0%}"
        assert all(question.asked in words for question in task.questions)
        assert ("changes highlighted" in words) == r.study.highlights(task)
        assert ("folded" in words) == (r.study.fold and r.study.highlights(task))
        assert ("on one page" in words) == (len(task.questions) > 1)
    return True


@claim(r"For ([^.]+?), (\d+ texts? had (?:\d+ to \d+ answers \(median [\d.]+\))?[^.]*)\.", lambda r: r.counted)
def answers_per_text(r, questions, listing):
    [task] = [task for task in r.study.tasks if uncapitalised(task.questions[0].name) == names(questions)[0]]
    by_item = Counter(page.item_id for page in r.pages([task]))
    texts = Counter(by_item[item] for item in {place.item_id for place in r.study.places.filter(task=task.code)})
    said = Counter(
        {int(n or 0): int(count) for count, n in re.findall(r"(\d+) (?:texts? had (\d+) answer|had none)", listing)}
    )
    if spread := re.match(r"(\d+) texts had (\d+) to (\d+) answers \(median (.+?)\)", listing):
        counts = list(by_item.values())
        return [*map(float, spread.groups()), said[0]] == [
            len(counts),
            min(counts),
            max(counts),
            median(counts),
            texts[0],
        ]
    return said == texts


def unjudged_strata(r):
    """For each method and question with any answer, the share of its successes in strata that have none."""
    strata = {(answer.item.method, answer.question): set() for answer in r.counted if answer.method_id}
    for answer in r.counted:
        strata.get((answer.item.method, answer.question), set()).add(answer.shared)
    sizes = {method: {True: method.shared, False: method.successful - method.shared} for method in r.methods.values()}
    return {(m, code): 1 - sum(map(sizes[m].get, judged)) / m.successful for (m, code), judged in strata.items()}


@claim(r"A method’s figures stand for all its successes(: [^.]+ weighted by their numbers)?\.")
def description(r, weighted):
    has_strata = any(0 < method.shared < method.successful for method in r.methods.values())
    return not any(unjudged_strata(r).values()) and bool(weighted) == has_strata


@claim(
    r"For ([^.]+), the judged examples stand for only part of the successes \((.+?)\)\. The figures take [^.]+\.",
    lambda r: any(unjudged_strata(r).values()),
)
def part_of_the_successes(r, titles, shares):
    codes = {uncapitalised(q.measures[0].title): q.code for q in r.study.questionnaire.measured}
    missing = unjudged_strata(r).items()
    return all(
        set(shares.split(", "))
        == {f"{m} {round(1 - gap, 5):.0%}" for (m, code), gap in missing if gap and code == codes[title]}
        for title in names(titles)
    )


@claim(r"(?:For ([^.]+), e|E)ach pair of methods was compared on sources that both flipped\.")
def compared(r, titles):
    results = [each for m, each in measured(r.report) if not titles or uncapitalised(m.title) in names(titles)]
    made = [gap for result in results for gap in result["comparisons"] if gap["difference"] is not None]
    return made and all(gap["shared"] for gap in made)


@claim(
    r"A method’s validity is the share of its similarity ratings at 4 or 5(?:\.|, times a label factor: [^.]+ "
    r"divided by the (\S+) for originals, and at most 1\.( Each label(?: for ([^.]+))? is also weighted [^.]+\.)? "
    r"The share of right labels was thus (.+?\))\.)",
    lambda r: r.valid,
)
def formula(r, baseline, weighted, weighted_methods, shares):
    """Follows the words, and must arrive at the table's figure."""
    for method, figures in r.valid.items():
        ratings = r.with_role(QuestionRole.MEANING, method)
        validity = fmean([answer.value >= 4 for answer in ratings], r.weights(ratings))
        if baseline:
            labels = r.with_role(QuestionRole.LABEL, method)
            weights = r.weights(labels)
            if weighted and method in names(weighted_methods or method):
                similar = [[rating.value >= 4 for rating in ratings if rating.item == label.item] for label in labels]
                weights = [weight * fmean(each or [0]) for weight, each in zip(weights, similar, strict=True)]
            kept = fmean([label.value for label in labels], weights)
            originals = fmean(label.value for label in r.with_role(QuestionRole.LABEL, "original"))
            said = [float(share.removesuffix("%")) for share in (by_name(shares)[method], baseline)]
            assert said == pytest.approx([100 * kept, 100 * originals], abs=0.051)
            validity *= min(1, kept / originals)
        assert figures["validity"]["mean"] == pytest.approx(validity)
    return True


def with_rates(r):
    return {name: v for name, v in r.valid.items() if v["validated_rate"]["mean"] is not None}


@claim(r"The validated success rate(?: of ([^.]+))? is the success rate times validity, [^.]+\.", with_rates)
def validated_rate(r, methods):
    rated = with_rates(r)
    products = [v["success_rate"]["mean"] * v["validity"]["mean"] for v in rated.values()]
    rates = [v["validated_rate"]["mean"] for v in rated.values()]
    return list(rated) == (names(methods) if methods else list(r.methods)) and rates == pytest.approx(products)


@claim(r"The 95% intervals for raters’ answers come from a jackknife [^.]+\.")
def intervals(r):
    return any(method["low"] is not None for task in r.report["tasks"].values() for method in task["methods"].values())


def corrected(r):
    tests = Counter((m.key, gap["b"] == "original") for m, gap in all_comparisons(r.report) if gap["p"] is not None)
    headline = tests.pop(("validity", False), 0) + tests.pop(("validated_rate", False), 0)
    families = {"originals" if on_originals else "methods" for (_, on_originals), count in tests.items() if count > 1}
    chance = (sum(m["p_chance"] is not None for m in task["methods"].values()) for task in r.report["tasks"].values())
    return families | ({"methods"} if headline > 1 else set()) | {"chance" for count in chance if count > 1}


@claim(r"For each measure, p-values are Holm-corrected over ([^.]+)\.", corrected)
def holm(r, families):
    return {family.split()[-1] for family in families.split(" and, separately, over ")} == corrected(r)


@claim(r"Krippendorff’s alpha was (.+?\))\.")
def agreement(r, listing):
    alphas = {uncapitalised(measure.title): result["alpha"] for measure, result in measured(r.report)}
    said = by_name(listing.replace("−", "-"))
    return said == {title: f"{alpha:z.2f}" for title, alpha in alphas.items() if alpha is not None}
