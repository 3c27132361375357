"""idmint parse, convert and candidates."""

import json
import os
import uuid

import pytest
from product import idmint, lines

ID = "D657BHF6ZI6EZ3A2"
LONG = ID + "K9QXM4TB"
OTHER = "GSZO3RDHC000Z000"
UUID = "4d126847-f032-84e2-b1c0-ad0000000000"


def parsed(*arguments, **options):
    return [json.loads(line) for line in lines("parse", "--json", *arguments, **options)]


def test_parse_shows_every_field():
    assert lines("parse", "D657-BHF6-ZI6E-Z3A2") == [
        f"{ID} 2012-05-21T15:24:08.821278Z host=6E era=Z random=3A2"
    ]
    fields = dict(time="2012-05-21T15:24:08.821278Z", host="6E", reserved="Z", random="3A2", era=0)
    assert parsed(ID, LONG) == [dict(fields, id=ID, tail=""), dict(fields, id=LONG, tail=LONG[16:])]
    assert lines("parse", LONG)[0].endswith(" random=3A2 tail=K9QXM4TB")


def test_a_list_may_hold_both_lengths_and_their_uuids():
    ids = [ID, LONG, OTHER, OTHER + "0" * 8]
    uuids = lines("convert", "--to", "uuid", input="\n".join(["id", *ids]))
    assert uuids == sorted(uuids) and uuids[0] == UUID
    assert lines("convert", "--to", "plain", input="\n".join(uuids)) == ids
    assert "layout has 16" in idmint("parse", "--layout=16", LONG, status=1).stderr


def test_parse_follows_the_layout():
    assert lines("parse", "--layout", "time=4,unit=day,reserved=xy", "0010XY") == [
        "0010XY 1970-02-06T00:00:00.000000Z reserved=XY"
    ]
    [fields] = parsed("--layout", "20", "0" * 11 + "HOSTRANDO")
    assert [fields[key] for key in ("host", "reserved", "random", "era")] == [
        "HOST",
        "",
        "RANDO",
        None,
    ]


@pytest.mark.parametrize(
    ("text", "time", "era"),
    [
        ("ZZZZZZZZZZZZZZZZ", "2085-11-09T15:34:00.062975Z", 0),
        ("000000000000Y000", "2085-11-09T15:34:00.062976Z", 1),
    ],
)
def test_the_largest_time_is_exact_and_eras_are_added(text, time, era):
    [fields] = parsed(text)
    assert (fields["time"], fields["era"]) == (time, era)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"," * 16, b"',' at position 1"),
        (b"", b"0 characters"),
        (ID.encode() + b"!", b"'!' at position 17"),
        (ID.encode() + b"0", b"17 characters"),
        (b"D657BHF6ZI6EZ3A\xff", b"0xFF"),
        ("D657BHF6Z\u01306EZ3A2".encode(), b"U+0130"),
    ],
)
def test_a_bad_id_is_refused_with_its_cause(text, cause):
    result = idmint("parse", os.fsdecode(text), input=b"", status=1)
    assert cause in result.stderr
    assert result.stdout == b""


@pytest.mark.parametrize("text", [b"," * 16, ID.encode() + b"\0", b"D657BHF6\0ZI6EZ3A2", b"hello"])
def test_a_list_of_nothing_but_a_bad_id_fails(text):
    result = idmint("parse", input=text + b"\n", status=1)
    assert b"line 1" in result.stderr
    assert result.stdout == b""


def test_empty_input_is_an_empty_list():
    assert lines("parse") == []


@pytest.mark.parametrize("command", [["parse"], ["convert", "--to", "plain"]])
@pytest.mark.parametrize("bad", [ID[:-1], ID + "!", "ABCDEFGHIJKLMNO"])
@pytest.mark.parametrize("place", [0, 1, 2])
def test_a_bad_id_in_a_list_is_named_and_the_others_come_out(command, bad, place):
    rows = [ID, OTHER]
    rows.insert(place, bad)
    result = idmint(*command, input="\n".join(rows), status=1)
    assert [line[:16] for line in result.stdout.splitlines()] == [ID, OTHER]
    assert f"line {place + 1}: '{bad}'" in result.stderr


@pytest.mark.parametrize(
    "header",
    ["id", "Order ID", "customer_order_ids", "customer_reference", "customer_order_reference_id"],
)
def test_a_header_is_not_taken_for_an_id(header):
    text = f'\ufeff{header}\r\n"{ID}"\r\n\r\n {OTHER.lower()} \r\n'
    assert lines("convert", "--to", "plain", input=text) == [ID, OTHER]


def test_ids_come_from_a_column_of_a_file(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text(f"total;order_id\n1,50;{ID}\n2,00;{OTHER}\n")
    assert [row["id"] for row in parsed("--file", path, "--column", "order_id")] == [ID, OTHER]
    assert "not both" in idmint("parse", "--file", path, ID, status=2).stderr
    assert "use --file" in idmint("parse", path, status=1).stderr


def test_convert_groups_and_spells():
    assert lines("convert", "--to", "grouped", ID.lower()) == ["D657-BHF6-ZI6E-Z3A2"]
    assert lines("convert", "--to", "grouped", "--delimiter", " ", ID) == ["D657 BHF6 ZI6E Z3A2"]
    assert lines("convert", "--to", "words", "0O1I-L9AJ-X000-Z000") == [
        "zero Oscar one India - Lima nine Alfa Juliett - X-ray zero zero zero - Zulu zero zero zero"
    ]


def test_each_letter_has_a_word_that_starts_with_it():
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    [text] = lines("convert", "--to", "words", "--layout", "25,random=8", letters)
    assert "".join(word[0] for word in text.split() if word != "-") == letters


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "--to is required"),
        (["--to", "hex"], "not 'hex'"),
        (["--to", "uuid", "--layout", "25"], "does not fit in a UUID"),
        (["--to", "grouped", "--delimiter", "x"], "could not be read back"),
        (["--to", "words", "--delimiter", "-"], "only with --to grouped"),
    ],
)
def test_bad_usage_of_convert_is_reported_once(arguments, cause):
    assert idmint("convert", *arguments, ID, ID, status=2).stderr.count(cause) == 1


@pytest.mark.parametrize("text", [ID, "Z" * 16, "Z" * 20, "0123456789ABCDEFGHIJ"])
def test_a_uuid_holds_the_id_as_the_manual_says(text):
    free = f"{int(text, 36):0{(36 ** len(text) - 1).bit_length()}b}".ljust(122, "0")
    expected = uuid.UUID(int=int(f"{free[:48]}1000{free[48:60]}10{free[60:]}", 2))
    assert expected.version == 8
    assert lines("convert", "--layout", len(text), "--to", "uuid", text) == [str(expected)]


@pytest.mark.parametrize("text", [UUID, "{" + UUID.upper() + "}", UUID.replace("-", "")])
def test_a_uuid_converts_back(text):
    assert lines("convert", "--to", "plain", input=text) == [ID]
    assert parsed(text) == parsed(ID)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (UUID.replace("-84e2", "-44e2"), "not a version 8"),
        ("00000000-0000-8000-8000-000000000001", "not made from an ID of this layout"),
        ("ffffffff-ffff-8fff-8000-000000000000", "not made from an ID of this layout"),
    ],
)
def test_other_uuids_are_refused(text, cause):
    assert cause in idmint("convert", "--to", "plain", text, status=1).stderr


def test_candidates_start_with_the_id_and_then_its_look_alikes():
    found = lines("candidates", ID)
    assert found[:3] == [ID, "D657BHF6Z16EZ3A2", "D657BHF6ZL6EZ3A2"]
    assert len(found) == len(set(found)) == 300
    assert lines("candidates", "-n", 1000, ID)[:300] == found


@pytest.mark.parametrize(
    ("heard", "meant", "rank"),
    [
        ("d657-bhf6-z16e-23a2", ID, 2),
        ("D657BHS6ZI6EZ3A2", ID, 15),
        ("D657BHF6ZI6EZ382", ID, 25),
        ("D675BHF6ZI6EZ3A2", ID, 60),
        ("D657BHF66ZI6EZ3A2", ID, 1),
        ("D657BHF6ZI6EZ3A", "D657BHF6ZI6EZ3AA", 5),
        ("D0571HF6ZIOEZ3A2", "DO57IHF6Z10EZ3A2", 200),
        ("HMVC00C89DVLZSSF", "HMVC00C89EVLZSSF", 100),
        ("D657BHF6ZI6EZ3A2K9QXN4TB", LONG, 25),
        ("D657BHF6ZI6EZ3A2K99QXM4TB", LONG, 1),
    ],
)
def test_candidates_find_common_slips(heard, meant, rank):
    assert meant in lines("candidates", heard)[:rank]


def is_one_slip(heard, meant):
    places = [i for i in range(len(heard)) if heard[i] != meant[i]]
    first = places[0]
    return len(places) == 1 or (
        places == [first, first + 1] and heard[first : first + 2] == meant[first : first + 2][::-1]
    )


@pytest.mark.parametrize("heard", [ID, LONG, "HMVC00C89DVLZSSF", "D0571HF6ZIOEZ3A2"])
def test_all_single_slips_are_listed_and_before_any_double_one(heard):
    single = [is_one_slip(heard, meant) for meant in lines("candidates", "-n", 1000, heard)[1:]]
    assert single == sorted(single, reverse=True)
    assert 50 < sum(single) < len(lines("candidates", heard))


def test_candidates_as_sql():
    assert lines("candidates", "--sql", "-n", 2, ID) == [f"('{ID}', 'D657BHF6Z16EZ3A2')"]


def test_candidates_refuse_what_they_cannot_mend():
    assert "too far off" in idmint("candidates", ID[:12], status=1).stderr
    assert "alphabet" in idmint("candidates", "--sql", ID + "');--", status=1).stderr
    assert "from 1 to 1000" in idmint("candidates", "-n", 1001, ID, status=2).stderr
