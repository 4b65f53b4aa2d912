"""Logs, metrics, readiness, the operators' API and the audit trail."""

import base64
import csv
import io
import json
import uuid

from prometheus_client.parser import text_string_to_metric_families

from likemine.access import Caller, Permission
from likemine.audit import record_access
from tests.gateway.requests import ASYNC, search
from tests.support.servers import wait_until

TELLTALE_ID = "31415926535"


def samples(text):
    families = text_string_to_metric_families(text)
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_one_request_id_follows_a_search_across_the_queue(platform):
    given = uuid.uuid4().hex
    assert search(platform.full, {"X-Request-Id": given}, person_id=51).headers["X-Request-Id"] == given
    wait_until(lambda: platform.logs().count(given) == 2)
    entries = [json.loads(line) for line in platform.logs().splitlines()]
    assert [entry["service"] for entry in entries if entry["request_id"] == given] == ["gateway", "scoring"]


def test_no_id_concept_key_or_password_reaches_a_log_a_metric_or_redis(platform):
    redis = platform.redis.client()
    with redis.monitor() as monitor:
        search(platform.full, {"X-Request-Id": TELLTALE_ID}, person_id=TELLTALE_ID)
        search(platform.full, person_id=52, filters={"has_variants": [{"gene_symbol": "KRAS"}]})
        search(platform.full, limit=TELLTALE_ID)
        platform.full.get(f"/patient-similarity/compare?source_id=demo&person_a=1&person_b={TELLTALE_ID}")
        platform.full.get("/concepts?source_id=demo&q=KRAS")
        platform.full.get(f"/persons/{TELLTALE_ID}")
        platform.full.get(f"/jobs/{TELLTALE_ID}")
        redis.echo("the end")
        commands = [*iter(lambda: monitor.next_command()["command"], "ECHO the end")]
    messages = [
        json.loads(command.split(" ", 2)[2].replace("\\", ""))
        for command in commands
        if command.startswith("LPUSH scoring")
    ]
    assert len(messages) == 4
    for message in messages:
        (job_id,), keywords, _ = json.loads(base64.b64decode(message["body"]))
        assert (uuid.UUID(job_id).hex, keywords) == (job_id, {})
    for text in (platform.logs(), platform.get("/metrics").text, "\n".join(commands)):
        for secret in (TELLTALE_ID, "KRAS", platform.full.key, platform.redis.password):
            assert secret not in text


def test_metrics_count_requests_and_cache_hits(platform):
    search(platform.full, person_id=53)
    before = samples(platform.get("/metrics").text)
    search(platform.full, person_id=53)
    after = samples(platform.get("/metrics").text)
    for key in (
        ("likemine_request_seconds_count", "POST", "/patient-similarity/search", "200"),
        ("likemine_submitted_jobs_total", "true", "search"),
    ):
        assert after[key] - before.get(key, 0) == 1
    assert after["likemine_queue_workers", "scoring"] == after["likemine_service_up", "database"] == 1


def test_a_missing_embedding_worker_is_degraded_not_down(platform):
    assert platform.get("/readyz").json()["status"] == "up"
    platform.stop("embedding")
    try:
        ready = platform.get("/readyz")
    finally:
        platform.start("embedding")
    assert (ready.status_code, ready.json()["status"]) == (200, "degraded")
    assert [service["name"] for service in ready.json()["services"] if service["status"] != "up"] == ["embedding"]


def test_operators_see_activity_and_an_errors_type_but_no_values(platform):
    def totals():
        intervals = operator.get("/ops/activity", params={"minutes": 1440}).json()["intervals"]
        return [sum(interval[field] for interval in intervals) for field in ("searches", "cache_hits", "failed")]

    operator = platform.client(platform.key(Permission.VIEW_OPS))
    before = totals()
    search(platform.full, person_id=54)
    search(platform.full, person_id=54)
    failed = platform.finish(search(platform.full, ASYNC, person_id=TELLTALE_ID))
    assert [now - then for now, then in zip(totals(), before, strict=True)] == [2, 1, 1]
    listing = operator.get("/ops/jobs", params={"status": "failed", "limit": 1})
    assert [(job["id"], job["error_code"]) for job in listing.json()["jobs"]] == [(failed["id"], "not-found")]
    assert TELLTALE_ID not in listing.text
    assert operator.get("/ops/overview").json()["sources"][0]["name"] == "demo"


def test_the_audit_trail_is_listed_and_exported(home):
    with home.workspace.database.begin() as connection:
        for name in ("portal", "=HYPERLINK()"):
            record_access(connection, Caller(name, frozenset()), "search", 1, {"person_id": "-42"})
    assert "person_id=-42" in home.cli("audit", "list", "--caller", "portal").stdout
    lines = home.cli("audit", "export").stdout.splitlines()
    assert [json.loads(line)["caller"] for line in lines] == ["portal", "=HYPERLINK()"]
    rows = [*csv.DictReader(io.StringIO(home.cli("audit", "export", "--format", "csv").stdout))]
    assert (rows[1]["caller"], json.loads(rows[1]["subject"])) == ("'=HYPERLINK()", {"person_id": "-42"})
    assert home.cli("audit", "export", "--before", "2000-01-01").stdout == ""
