"""Links that put one person on a study's team."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from experiments.models.study import Study
from experiments.models.team import Invitation, Membership, Role
from experiments.operations.access import RIGHTS
from experiments.operations.accounts.lookup_and_log import log_event
from experiments.operations.accounts.teams import set_role
from experiments.operations.refusals import NotFound
from experiments.operations.study_lock_and_log import locked, log_change
from experiments.spec.build.fingerprints import digest

DAYS = 7


def invite(study: Study, role: Role, note: str, by: User) -> tuple[Invitation, str]:
    """Return a new invitation and its link, which cannot be shown again."""
    token, now = secrets.token_urlsafe(24), timezone.now()
    with locked(study):
        study.invitations.filter(expires_at__lte=now).delete()
        invitation = study.invitations.create(
            inviter=by, role=role, note=note, digest=digest(token), expires_at=now + timedelta(days=DAYS)
        )
        log_change(study, f"Made an invitation for an {invitation}.", by.username)
    return invitation, settings.FLORP_URL + reverse("admin:join", args=[token])


def _usable() -> QuerySet[Invitation]:
    """Return the unexpired invitations whose inviter still has the right to invite."""
    owns = Membership.objects.filter(study=OuterRef("study"), user=OuterRef("inviter"), role=Role.OWNER)
    return Invitation.objects.select_related("inviter").filter(
        Q(inviter__is_superuser=True) | Exists(owns), inviter__is_active=True, expires_at__gt=timezone.now()
    )


def open_invitations(study: Study) -> QuerySet[Invitation]:
    return _usable().filter(study=study).order_by("-pk")


def invitation_with(token: str) -> Invitation:
    if invitation := _usable().filter(digest=digest(token)).first():
        return invitation
    raise NotFound(f"An invitation works once, for {DAYS} days, unless it is revoked.")


def revoke(study: Study, invitation_id: int, by: User) -> None:
    with locked(study):
        invitation = study.invitations.filter(pk=invitation_id).first()
        if invitation is None:
            raise NotFound("There is no such invitation. It may have been used or revoked already.")
        invitation.delete()
        log_change(study, f"Revoked the invitation for an {invitation}.", by.username)


def adds_nothing(invitation: Invitation, user: User) -> bool:
    held = Membership.objects.filter(study=invitation.study_id, user=user).first()
    return held is not None and RIGHTS[Role(held.role)] >= RIGHTS[Role(invitation.role)]


def accept(token: str, user: User) -> Study:
    """Add the user, saving them first if new. If they have the role or more, the link stays unused."""
    with locked(invitation_with(token).study) as study:
        invitation = invitation_with(token)
        if user.pk is None:
            user.save()
            log_event(f"Made the account {user}, invited by {invitation.inviter}.", user.username)
        if not adds_nothing(invitation, user):
            invitation.delete()
            log_change(study, f"Accepted the invitation for an {invitation}.", user.username)
            set_role(study, user, Role(invitation.role), invitation.inviter)
        return study
