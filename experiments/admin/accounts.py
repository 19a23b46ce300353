"""Users in the admin's own style, and their API tokens, which are revoked by deleting them."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import Group, User
from django.http import HttpRequest
from unfold import forms
from unfold.admin import ModelAdmin

from experiments.models.api_token import ApiToken

admin.site.unregister([User, Group])


@admin.register(User)
class StyledUserAdmin(UserAdmin, ModelAdmin):
    form = forms.UserChangeForm
    add_form = forms.UserCreationForm
    change_password_form = forms.AdminPasswordChangeForm


@admin.register(ApiToken)
class ApiTokenAdmin(ModelAdmin):
    list_display = ["__str__", "user", "created_at"]
    fields = ["user", "created_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
