"""The official SDK is the judge of both the stub and our requests."""

import crosmos as sdk
import pytest


@pytest.fixture
def client(crosmos):
    options = {"api_key": crosmos.key, "base_url": crosmos.url, "max_retries": 0}
    with sdk.Crosmos(**options, _strict_response_validation=True) as client:
        yield client


def test_the_sdk_works_against_the_stub(client):
    space = client.spaces.create(name="new")
    assert client.spaces.list(name="new").spaces == [client.spaces.get(space.id)]
    messages = [{"role": "user", "content": "Tests run with pytest."}]
    source = client.conversations.ingest(space_id=space.id, messages=messages, meta={"a": 1})
    note = client.sources.ingest(space_id=space.id, sources=[{"content": "Deploys are manual."}])

    (hit,) = client.search.hybrid(query="how are tests run", space_id=space.id, limit=1).candidates
    assert (hit.content, hit.source) == ("Tests run with pytest.", "user: Tests run with pytest.")
    listed = client.sources.list(space_id=space.id).sources
    assert [each.id for each in listed] == [*note.source_ids, source.source_id]
    assert client.usage.get().rate_limit_rpm == 300


def test_the_stub_refuses_what_the_service_refuses(client, crosmos):
    space, messages = crosmos.spaces[0]["id"], [{"role": "user", "content": "Hello"}]
    for fields in ({"query": "x" * 3001}, {"query": ""}, {"limit": 51}, {"space_id": "main"}):
        with pytest.raises(sdk.BadRequestError):
            client.search.hybrid(**{"query": "q", "space_id": space, **fields})
    with pytest.raises(sdk.BadRequestError):
        client.conversations.ingest(space_id=space, messages=messages, session_id=None)
    with pytest.raises(sdk.NotFoundError):
        client.search.hybrid(query="q", space_id="00000000-0000-4000-8000-000000000000")
    crosmos.quota_exceeded = True
    with pytest.raises(sdk.RateLimitError):
        client.conversations.ingest(space_id=space, messages=messages)


def test_each_of_our_requests_is_one_that_the_sdk_makes(recall, crosmos, client):
    recall.set(CROSMOS_SPACE_NAME="work", CROSMOS_VISIBILITY="org")
    session = recall.session()
    session.ask("Which port does the staging database listen on?")
    session.say("It listens on port 6543.")
    session.fire("Stop")
    recall.run("save", "--text", "Releases are cut on Tuesdays.")
    recall.sync()
    ours = [*crosmos.requests]
    crosmos.requests.clear()

    # A field that the SDK does not know raises TypeError.
    methods = {
        "spaces": client.spaces.list,
        "search": client.search.hybrid,
        "conversations": client.conversations.ingest,
        "sources": client.sources.ingest,
    }
    assert [request.path.rpartition("/")[2] for request in ours] == [*methods]
    for request, method in zip(ours, methods.values(), strict=True):
        method(**(request.body or request.query))
    assert [*map(essence, ours)] == [*map(essence, crosmos.requests)]


def essence(request):
    return (
        request.method,
        request.path,
        request.query,
        request.body,
        request.headers["authorization"],
    )
