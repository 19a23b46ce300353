"""`Authorization: Token …`, for researchers."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from experiments.operations.accounts.api_tokens import user_with


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[Any, None]:
        if user := user_with(key):
            return user, None
        raise AuthenticationFailed("This token is not valid. Make a new one on your account page.")


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = HashedTokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        description = "`Token ` and then a token from your account page or from `florp token USER`."
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": description}
