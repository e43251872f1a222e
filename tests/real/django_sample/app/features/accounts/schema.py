import strawberry
from app.core.api import Info, anyone, operation
from app.features.accounts import service
from app.shared.auth import session


@strawberry.input
class SignInInput:
    email: str
    password: str


@strawberry.type
class Access:
    access_token: str


@strawberry.type
class Mutation:
    @operation(anyone)
    def sign_in(self, info: Info, input: SignInInput) -> Access:
        return Access(access_token=service.sign_in(info.context, input.email, input.password))

    @operation(anyone)
    def renew(self, info: Info) -> Access:
        return Access(access_token=service.renew(info.context))

    @operation(session)
    def sign_out(self, info: Info) -> bool:
        service.sign_out(info.context, info.context.caller)
        return True
