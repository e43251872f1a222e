from concurrent.futures import ThreadPoolExecutor

from app.features.accounts.models import AccessToken, FailedSignIn, RefreshToken


def test_a_reused_refresh_cookie_ends_the_series(sign_in, new_client):
    member, thief = sign_in("member"), new_client()
    thief.cookies.update(member.cookies)
    member.headers["Authorization"] = f"Bearer {member.ok('renew')['accessToken']}"
    member.ok("loans")

    assert thief.call("renew").code == "unauthenticated"

    assert [member.call(name).code for name in ("loans", "renew")] == ["unauthenticated"] * 2


def test_an_access_token_expires(sign_in, clock):
    member = sign_in("member")
    clock.advance(minutes=10)

    assert member.call("loans").code == "unauthenticated"


def test_signing_out_clears_the_cookie(sign_in):
    member = sign_in("member")
    assert member.cookies

    member.ok("signOut")

    assert not member.cookies
    assert member.call("loans").code == "unauthenticated"


def test_guesses_at_the_same_moment_are_all_counted(new_client, credentials, clock):
    wrong = credentials("member")["input"] | {"password": "wrong"}
    with ThreadPoolExecutor(8) as pool:
        codes = list(pool.map(lambda _: new_client().call("signIn", input=wrong).code, range(8)))

    assert sorted(codes) == ["bad_credentials"] * 5 + ["too_many_attempts"] * 3
    clock.advance(minutes=10)
    new_client().ok("signIn", **credentials("member"))


def test_what_has_expired_is_deleted(sign_in, new_client, clock):
    sign_in("member")
    new_client().call("signIn", input={"email": "nobody@example.com", "password": "wrong"})
    clock.advance(days=31)

    sign_in("member", 2)

    assert [table.objects.count() for table in (AccessToken, RefreshToken, FailedSignIn)] == [1, 1, 0]
