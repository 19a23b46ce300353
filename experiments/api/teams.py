"""A study's members, invitations and log."""

from datetime import datetime
from typing import Any, Literal, cast

from django.contrib.auth.models import User
from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from experiments.api.base import ApiModel, read_body, study_for
from experiments.api.errors import Error
from experiments.api.paging import PAGING, Page, page_of
from experiments.models.team import Invitation, Membership, Role
from experiments.operations.access import Right
from experiments.operations.accounts.invitations import invite, open_invitations, revoke
from experiments.operations.accounts.teams import find_member, members_of, set_role

RoleName = Literal["owner", "editor", "analyst", "annotator"]
REFUSALS = dict.fromkeys((401, 403, 404), Error)


class NewRole(ApiModel, extra="forbid"):
    role: RoleName


class NewInvitation(NewRole):
    note: str = Field(default="", max_length=100, description="Who the invitation is for.")


class MemberRow(ApiModel):
    id: int
    username: str
    role: RoleName
    is_active: bool


class Members(Page):
    members: list[MemberRow]


class InvitationRow(ApiModel):
    id: int
    role: RoleName
    note: str
    invited_by: str
    expires_at: datetime


class InvitationWithLink(InvitationRow):
    link: str = Field(description="The link to send. It works once, and cannot be shown again.")


class Invitations(Page):
    invitations: list[InvitationRow]


class LogEntry(ApiModel, from_attributes=True):
    id: int
    at: datetime
    by: str = Field(description="The user's name. Empty for the command line and for automatic changes.")
    description: str


class Log(Page):
    log: list[LogEntry]


def _member(member: Membership) -> dict[str, Any]:
    return vars(member) | {"username": member.user.username, "is_active": member.user.is_active}


def _invitation(invitation: Invitation) -> dict[str, Any]:
    return vars(invitation) | {"role": str(invitation.role), "invited_by": invitation.inviter.username}


def _reply(model: type[BaseModel], fields: dict[str, Any], status: int = 200) -> Response:
    return Response(model.model_validate(fields).model_dump(mode="json"), status)


def _user(request: Request) -> User:
    return cast(User, request.user)


class MembersView(APIView):
    @extend_schema(operation_id="list_members", parameters=PAGING, responses={200: Members, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """The study's team."""
        members, page = page_of(request, members_of(study_for(request, slug)))
        return _reply(Members, page | {"members": list(map(_member, members))})


class MemberView(APIView):
    @extend_schema(request=NewRole, responses={200: MemberRow, 400: Error, 409: Error, **REFUSALS})
    def patch(self, request: Request, slug: str, member: int) -> Response:
        """Change a member's role. A 409 has the code `last_owner`."""
        study = study_for(request, slug, Right.MANAGE)
        set_role(
            study, find_member(study, member).user, Role(read_body(request, NewRole).role), _user(request)
        )
        return _reply(MemberRow, _member(find_member(study, member)))

    @extend_schema(responses={204: None, 409: Error, **REFUSALS})
    def delete(self, request: Request, slug: str, member: int) -> Response:
        """Take someone off the team. A 409 has the code `last_owner`."""
        study = study_for(request, slug, Right.MANAGE)
        set_role(study, find_member(study, member).user, None, _user(request))
        return Response(status=204)


class InvitationsView(APIView):
    @extend_schema(parameters=PAGING, responses={200: Invitations, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """The invitations that can still be used, without their links."""
        found, page = page_of(request, open_invitations(study_for(request, slug, Right.MANAGE)))
        return _reply(Invitations, page | {"invitations": list(map(_invitation, found))})

    @extend_schema(request=NewInvitation, responses={201: InvitationWithLink, 400: Error, **REFUSALS})
    def post(self, request: Request, slug: str) -> Response:
        """Make a link that puts one person on the team."""
        study, body = study_for(request, slug, Right.MANAGE), read_body(request, NewInvitation)
        invitation, link = invite(study, Role(body.role), body.note, _user(request))
        reply = _reply(InvitationWithLink, _invitation(invitation) | {"link": link}, 201)
        reply["Cache-Control"] = "no-store"
        return reply


class InvitationView(APIView):
    @extend_schema(responses={204: None, **REFUSALS})
    def delete(self, request: Request, slug: str, invitation: int) -> Response:
        """Revoke an invitation."""
        revoke(study_for(request, slug, Right.MANAGE), invitation, _user(request))
        return Response(status=204)


class LogView(APIView):
    @extend_schema(parameters=PAGING, responses={200: Log, **REFUSALS})
    def get(self, request: Request, slug: str) -> Response:
        """The study's audit log, newest first."""
        entries, page = page_of(request, study_for(request, slug).changes.order_by("-pk"))
        return _reply(Log, page | {"log": entries})


urlpatterns = [
    path("studies/<slug:slug>/members", MembersView.as_view()),
    path("studies/<slug:slug>/members/<int:member>", MemberView.as_view()),
    path("studies/<slug:slug>/invitations", InvitationsView.as_view()),
    path("studies/<slug:slug>/invitations/<int:invitation>", InvitationView.as_view()),
    path("studies/<slug:slug>/log", LogView.as_view()),
]
