"""Code formats, hiding, and pools of codes."""

import asyncio
import pickle
import re
from functools import cache

import idmint
import pytest
from code_vectors import vectors

GIFT = "GIFT-***-????,check"
KEY = bytes(range(16))


def test_the_vectors_that_succeed():
    for _, text, _, number, code, _ in vectors("write"):
        format = idmint.CodeFormat(text)
        assert (format.write(int(number)), format.read(code)) == (code, int(number))
    for _, text, _, number, typed, code in vectors("read"):
        format = idmint.CodeFormat(text)
        assert (format.read(typed), format.normalize(typed)) == (int(number), code)
    for _, text, key, number, code, _ in vectors("hide"):
        hider = idmint.Hider(text, key)
        assert (hider.hide(int(number)), hider.reveal(code)) == (code, int(number))


def test_the_vectors_that_fail():
    for _, text, _, number, _, _ in vectors("range"):
        for write in (idmint.CodeFormat(text).write, idmint.Hider(text, KEY).hide):
            with pytest.raises(idmint.OutOfRangeError):
                write(int(number))
    for _, text, _, _, typed, message in vectors("bad_code"):
        for read in (idmint.CodeFormat(text).read, idmint.CodeFormat(text).normalize):
            with pytest.raises(idmint.BadCodeError, match=re.escape(message)):
                read(typed)
    for _, text, _, _, _, message in vectors("bad_format"):
        with pytest.raises(idmint.InvalidError, match=re.escape(message)):
            idmint.CodeFormat(text)


def test_formats_and_hiders_can_be_pickled():
    hider = idmint.Hider(idmint.CodeFormat("INV-###"), KEY)
    copy = pickle.loads(pickle.dumps(hider))
    assert copy.reveal(hider.hide(42)) == 42
    assert (copy.format.write(7), copy.format.length, copy.format.capacity) == ("INV-007", 7, 1000)
    with pytest.raises(TypeError, match="needs a key"):
        idmint.Hider("###", None)


def test_a_pool_issues_each_code_once(store):
    store.create_code_pool("invoices", "INV-###", min=100, max=199)
    pool = idmint.Pool(store, "invoices")
    codes = [pool.draw_code(), asyncio.run(pool.draw_code_async()), *pool.draw_codes(98)]
    assert sorted(codes) == [f"INV-{number}" for number in range(100, 200)]
    with pytest.raises(idmint.ExhaustedError):
        pool.draw_code()
    pool.release(["inv 150"])
    assert pool.draw_code() == "INV-150"


@pytest.fixture
def pool_for(store):
    """One pool for each format."""

    @cache
    def open_pool(format):
        name = f"p{open_pool.cache_info().misses}"
        store.create_code_pool(name, format)
        return idmint.Pool(store, name)

    return open_pool


def test_upkeep_takes_the_code_that_was_meant(pool_for):
    for kind, format, _, _, typed, code in vectors("read", "padded"):
        pool = pool_for(format)
        report = pool.exclude([typed, code], skip_misfits=kind == "padded", dry_run=True)
        assert (report.added, report.repeated) == (1, 1), (format, typed)


def test_upkeep_takes_no_mangled_code(pool_for):
    for kind, format, _, _, typed, message in vectors("bad_code", "padded", "misfit", "lost"):
        pool = pool_for(format)
        for call in (pool.exclude, pool.release, lambda codes, pool=pool: pool.locate(*codes)):
            with pytest.raises(idmint.BadCodeError):
                call([typed])
        if kind == "misfit":
            assert pool.exclude([typed], skip_misfits=True).misfits == 1
        if kind == "lost":
            with pytest.raises(idmint.BadCodeError, match=re.escape(message)):
                pool.exclude([pool.format.write(0), typed], skip_misfits=True)
        assert pool.status().excluded == 0


def test_no_message_quotes_a_secret_code(pool_for):
    for _, format, _, _, typed, message in vectors("secret"):
        pool = pool_for(format)
        for call in (pool.format.normalize, pool.locate, lambda code, p=pool: p.release([code])):
            with pytest.raises(idmint.BadCodeError, match=re.escape(message)) as refusal:
                call(typed)
            assert typed[-4:] not in str(refusal.value)
    with pytest.raises(TypeError, match="must be a str") as refusal:
        pool_for("####????,chars=0123456789").release([73915824])
    assert "7391" not in str(refusal.value)


def test_misfits_are_skipped_but_not_codes_that_lost_their_zeros(pool_for):
    pool = pool_for("####")
    report = pool.exclude(["1234", "SUMMER", "7", "12345", "123.0"], skip_misfits=True)
    assert (report.added, report.misfits) == (3, 2)
    assert pool.locate("0007").state == pool.locate("0123").state == "excluded"


def test_upkeep_takes_codes(store):
    store.create_code_pool("gifts", GIFT)
    pool = idmint.Pool(store, "gifts")
    code = pool.format.write(5)
    with pytest.raises(idmint.BadCodeError):
        pool.exclude([code, "GIFT-?"])
    with pytest.raises(TypeError, match="a list of codes"):
        pool.exclude(code)
    with pytest.raises(TypeError, match="must be a str, not .*int"):
        pool.exclude([code, 6])
    assert pool.exclude([code.lower(), pool.format.write(6)]).added == 2
    assert pool.locate(code).state == "excluded"
    status = pool.status()
    assert (status.format, status.values) == (GIFT, 27**3)
    assert status.guess_chance == pytest.approx(2 / 27**7)


def test_a_pool_of_numbers_has_no_codes(pool):
    assert pool.format is pool.status().format is pool.status().guess_chance is None
    for draw in (pool.draw_code, lambda: pool.draw_codes(3)):
        with pytest.raises(idmint.InvalidError, match="pool of numbers"):
            draw()
    assert pool.status().used == 0
