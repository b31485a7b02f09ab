"""Knowing someone who took part in another wave, by their panel id, their name as an annotator, or their browser."""

from collections.abc import Collection

from django.db.models import Q

from annotation.models import Invitation, Item, Study, Volunteer


def other_parts(study: Study, *, panel_id: str, invitation: str, remembered: Collection[int]) -> list[Volunteer]:
    """Their records in the study's other waves. `remembered` holds the volunteers that their browser has been."""
    if panel_id:
        known = Q(panel_id__value=panel_id)
    elif study.annotators and invitation:
        known = Q(invitation__name__iexact=Invitation.objects.get(token=invitation).name)
    elif remembered:
        known = Q(pk__in=remembered)
    else:
        return []
    others = Volunteer.objects.filter(study__in=study.waves.exclude(pk=study.pk))
    people = [volunteer.person_key for volunteer in others.filter(known)]
    return list(others.filter(Q(pk__in=people) | Q(person__in=people))) if people else []


def could_meet_a_source_again(study: Study, parts: list[Volunteer]) -> bool:
    """Whole waves are compared, since a list changes when places lapse, and one cut to fit would not be balanced."""
    theirs = Item.objects.filter(study__in=[part.study_id for part in parts]).exclude(digest=None)
    return bool(parts) and study.items.filter(digest__in=theirs.values("digest")).exists()
