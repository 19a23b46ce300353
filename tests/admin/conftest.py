import pytest
from django.test import Client


@pytest.fixture
def member(django_user_model):
    """A client signed in with this role in the study, or with None as staff who have no part in it."""
    from experiments.models.team import Membership

    def member(study, role):
        user, _ = django_user_model.objects.get_or_create(username=role or "outsider", is_staff=True)
        if role:
            Membership.objects.create(study=study, user=user, role=role)
        client = Client()
        client.force_login(user)
        client.user = user
        return client

    return member
