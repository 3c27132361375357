"""behaviours.py STORE: answers as tests/behaviours/tool_library.c does, through the package."""

import sys
from datetime import timedelta

import idmint

COUNTS = "added known outside issued repeated misfits"
CAUSES = [None, "moved", "witnessed", "restored", "declared"]
STATUS = "used excluded returned remaining released outside room warn_below low retired setbacks"
NAMED = {"scope": "scope", "date": "on_date", "scoped": "scoped"}

store = idmint.Store(sys.argv[1], timedelta(minutes=2))


def shown(record, names):
    return [f"{name}={getattr(record, name):d}" for name in names.split()]


def settings(warn_below, never_low, grows, grow_to, never_grows):
    named = {"warn_below": warn_below} if warn_below or never_low else {}
    return named | ({"grow_to": grow_to if grows else None} if grows or never_grows else {})


def create(name, low, high, format, key, *rest, scoped=False):
    options = settings(*map(int, rest)) | ({} if key == "-" else {"key": key})
    options |= {} if low == "-" else {"min": int(low), "max": int(high)}
    options |= {"scoped": scoped == "1"}
    if format == "-":
        store.create_pool(name, **options)
    else:
        store.create_code_pool(name, format, **options)


def status(pool, where):
    found = pool.status(**where)
    ranges = ",".join(f"{low}..{high}" for low, high in found.ranges)
    limit = "off" if found.grow_to is None else found.grow_to
    cause = f"setback_cause={CAUSES.index(found.setback_cause)}"
    counts = shown(found, f"{STATUS} scoped scopes")
    return [f"size={found.values} grow_to={limit} ranges={ranges}", cause, *counts]


def on_pool(verb, name, words, where):
    given, warnings = words if "_code" in verb else list(map(int, words)), []
    with idmint.Pool(store, name, largest_block=1, on_low=warnings.append) as pool:
        match verb, given:
            case "draw", [count]:
                return pool.draw_many(count, **where)
            case "draw_code", [count]:
                return pool.draw_codes(int(count), **where)
            case "watch", [count]:
                for _ in range(count):
                    pool.draw(**where)
                return warnings
            case "status", []:
                return status(pool, where)
            case "scopes", [low_only]:
                return [
                    f"{one.scope or ''}/{one.on_date or ''}/{one.remaining}/{one.low:d}"
                    for one in pool.scopes(low_only=low_only)
                ]
            case "drop_scope", [forget]:
                return pool.drop_scope(where.pop("scope", None), forget=forget, **where)
            case "setback", []:
                return pool.declare_setback()
            case "configure", _:
                return pool.configure(**settings(*given))
            case "extend", [*low, high]:
                return pool.extend(high, min=low[0] if low else None)
            case "exclude", [dry_run, *values]:
                return shown(pool.exclude(values, dry_run=dry_run, **where), COUNTS)
            case "exclude_codes", [skips, *codes]:
                return shown(pool.exclude(codes, skip_misfits=skips == "1", **where), COUNTS)
            case "release" | "release_code", _:
                return pool.release(given, **where)
            case "locate" | "locate_code", [value]:
                found = pool.locate(value, **where)
                return [found.state, *(shown(found, "position reached") if found.range else [])]
    sys.exit(f"no verb {verb!r}")


def obey(verb, name, *words):
    named = [word.split("=", 1) for word in words if word.split("=")[0] in NAMED]
    words, where = words[: len(words) - len(named)], {NAMED[key]: text for key, text in named}
    if verb == "create":
        return create(name, *words, **where)
    if verb in ("drop", "forget"):
        return store.drop_pool(name, forget=verb == "forget")
    return on_pool(verb, name, words, where)


for line in sys.stdin:
    try:
        print("ok", *obey(*line.rstrip("\n").split("\t")) or [], flush=True)
    except idmint.Error as error:
        print("error", error.status, error, flush=True)
