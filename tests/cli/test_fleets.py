"""idmint hosts check and odds."""

import hashlib
import json

import pytest
from product import idmint, lines

ALPHABET = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def code_of(name):
    number = int.from_bytes(hashlib.sha256(name.lower().encode()).digest()[:8], "big") % 36**2
    return ALPHABET[number // 36] + ALPHABET[number % 36]


def web_hosts(count):
    return [f"web{number}" for number in range(1, count + 1)]


def checked(names):
    rows = lines("hosts", "check", "--json", input="\n".join(names), status=1)
    return [json.loads(row) for row in rows]


def odds(*arguments, hosts=43, rate=1000, years=10):
    [line] = lines("odds", "--json", "--hosts", hosts, "--rate", rate, "--years", years, *arguments)
    return json.loads(line)


def test_the_catalogue_keeps_the_order_of_the_list():
    names = ["db", "Web1.Example.org", "app-2"]
    text = "\ufeffhostname\r\n# production\r\n" + "\r\n\r\n".join(names)
    assert lines("hosts", "check", input=text) == [f"{name}\t{code_of(name)}" for name in names]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("# web, in two zones\nweb1\n#web2\nweba", []),
        ("name,ram\nweb1,8\n# spare\nweba,8\n", ["--column", "name"]),
        ("web1\nweba", ["--encoding", "CP1258"]),  # which holds back its last letter
    ],
)
def test_the_names_of_a_list_and_nothing_else(text, options):
    assert [row.split()[0] for row in lines("hosts", "check", *options, input=text)] == [
        "web1",
        "weba",
    ]


def test_a_first_name_without_digits_is_no_header():
    assert len(lines("hosts", "check", input="server\nweb1\n")) == 2


def test_a_clash_is_named_with_a_free_code():
    result = idmint("hosts", "check", input="web14\nweb2\nweb39\n", status=1)
    assert "web14 and web39 share the code R0; on web39 use the free code 00" in result.stderr
    assert len(result.stdout.splitlines()) == 3


def test_the_proposals_give_every_host_a_code_of_its_own():
    hosts = checked(web_hosts(1296))
    assert len({host["proposed_code"] or host["code"] for host in hosts}) == 1296
    holders = {}
    for host in hosts:
        assert host["clashes_with"] == holders.get(host["code"])
        holders.setdefault(host["code"], host["name"])


def test_codes_can_run_out():
    result = idmint("hosts", "check", input="\n".join(web_hosts(1297)), status=1)
    assert result.stderr.count("no code is free") == 1


def test_a_name_listed_twice_counts_once():
    result = idmint("hosts", "check", input="web1\nweb2\nWEB1\n")
    assert "lines 1 and 3" in result.stderr
    assert len(result.stdout.splitlines()) == 2


def test_a_line_that_is_no_host_name_is_not_hashed():
    result = idmint("hosts", "check", input="web1\n10.0.0.2 web2\nweb3\n", status=1)
    assert "line 2: '10.0.0.2 web2' is not a host name" in result.stderr
    assert "no clash" not in result.stderr
    assert len(result.stdout.splitlines()) == 2


def test_there_must_be_hosts_and_a_host_field():
    assert "no host names" in idmint("hosts", "check", status=1).stderr
    assert "no host field" in idmint("hosts", "check", "--layout", "time=11", status=2).stderr


def test_the_two_fixed_points():
    assert round(odds()["host_clash_probability"], 3) == 0.506
    assert (
        round(odds("--layout=16", hosts=4, rate=100000)["shared_code_repeats_per_second"], 1) == 1.3
    )


@pytest.mark.parametrize(("layout", "tail"), [([], 8), (["--layout=16,tail=3"], 3)])
def test_each_character_of_a_tail_divides_the_repeats(layout, tail):
    short, long = odds("--layout=16"), odds(*layout)
    for part in ("hashed", "clock_failure"):
        for kind in ("steady_repeats", "burst_repeats"):
            assert short[part][kind] / long[part][kind] == pytest.approx(36**tail)


def test_the_report_gives_figures_and_a_verdict():
    fleet = ("--hosts", 43, "--rate", 1000, "--years", 10)
    assert "hashed codes this layout is safe" in idmint("odds", *fleet).stdout
    text = idmint("odds", "--layout=16", *fleet).stdout
    assert "0.506" in text
    assert "hashed codes this layout is not safe: a repeat is too likely" in text
    assert "Smallest safe preset: 24" in text


@pytest.mark.parametrize(
    ("fleet", "options", "hashed", "assigned"),
    [
        (dict(hosts=1), [], "16", "16"),
        (dict(hosts=1, years=200), [], "20", "20"),
        (dict(hosts=1, years=1000), [], None, None),
        (dict(hosts=43), [], "24", "16"),
        (dict(hosts=43), ["--risk", "0.001"], "20", "16"),
        (dict(hosts=10, rate=1), [], "20", "16"),
        (dict(hosts=10, rate=1), ["--burst", 1000], "24", "16"),
        (dict(hosts=5000, rate=100000), [], None, "20"),
        (dict(hosts=1, rate=1e10), [], None, None),
    ],
)
def test_the_smallest_safe_preset(fleet, options, hashed, assigned):
    found = odds("--layout=16", *options, **fleet)
    assert found["hashed"]["smallest_safe_preset"] == hashed
    assert found["assigned"]["smallest_safe_preset"] == assigned
    assert found["hashed"]["safe"] == (hashed == "16")


def test_a_layout_that_is_already_full_is_not_safe():
    found = odds("--layout", "time=8,host=2,random=3", hosts=1)
    assert found["ordered_years_left"] == 0
    assert not found["assigned"]["safe"]


@pytest.mark.parametrize("layout", ["time=1", "time=12,host=12,era,random=12,unit=day"])
@pytest.mark.parametrize("rate", ["1e-300", "1e12"])
def test_extreme_fleets_still_get_numbers(layout, rate):
    found = odds("--layout", layout, "--burst", 2**64 - 1, hosts=10**12, rate=rate, years=1e6)
    assert 0 <= found["hashed"]["burst_probability"] <= 1


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("--hosts", "0"),
        ("--hosts", "2.5"),
        ("--rate", "nan"),
        ("--rate", "1,000"),
        ("--rate", "1e13"),
        ("--years", "-1"),
        ("--burst", "0"),
        ("--risk", "1"),
    ],
)
def test_a_bad_number_is_named(option, value):
    given = {"--hosts": 2, "--rate": 1, "--years": 1, option: value}
    result = idmint("odds", *(f"{name}={text}" for name, text in given.items()), status=2)
    assert option[2:] in result.stderr
