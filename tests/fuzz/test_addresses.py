import pytest


@pytest.mark.parametrize("route", ["analyses/1/a%00.csv", "judgments.csv?block=%00", "codings?search=%00"])
def test_a_nul_in_an_address_is_refused(researcher, load_study, route):
    load_study()
    reply = researcher.get(f"/api/v1/studies/small/{route}")
    assert reply.status_code == 400 and "NUL" in reply.json()["detail"]
