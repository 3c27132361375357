"""behaviours.py STORE: answers as tests/behaviours/tool_library.c does, through the package."""

import sys
from datetime import timedelta

import idmint

COUNTS = "added known outside issued repeated misfits"
CAUSES = [None, "moved", "witnessed", "restored", "declared"]
STATUS = "used excluded returned remaining released outside room warn_below low retired setbacks"

store = idmint.Store(sys.argv[1], timedelta(minutes=2))


def shown(record, names):
    return [f"{name}={getattr(record, name):d}" for name in names.split()]


def settings(warn_below, never_low, grows, grow_to, never_grows):
    named = {"warn_below": warn_below} if warn_below or never_low else {}
    return named | ({"grow_to": grow_to if grows else None} if grows or never_grows else {})


def create(name, low, high, format, key, *rest):
    options = settings(*map(int, rest)) | ({} if key == "-" else {"key": key})
    options |= {} if low == "-" else {"min": int(low), "max": int(high)}
    if format == "-":
        store.create_pool(name, **options)
    else:
        store.create_code_pool(name, format, **options)


def status(pool):
    found = pool.status()
    ranges = ",".join(f"{low}..{high}" for low, high in found.ranges)
    limit = "off" if found.grow_to is None else found.grow_to
    cause = f"setback_cause={CAUSES.index(found.setback_cause)}"
    return [f"size={found.values} grow_to={limit} ranges={ranges}", cause, *shown(found, STATUS)]


def on_pool(verb, name, words):
    given, warnings = words if "_code" in verb else list(map(int, words)), []
    with idmint.Pool(store, name, largest_block=1, on_low=warnings.append) as pool:
        match verb, given:
            case "draw", [count]:
                return pool.draw_many(count)
            case "draw_code", [count]:
                return [pool.draw_code() for _ in range(int(count))]
            case "watch", [count]:
                for _ in range(count):
                    pool.draw()
                return warnings
            case "status", []:
                return status(pool)
            case "setback", []:
                return pool.declare_setback()
            case "configure", _:
                return pool.configure(**settings(*given))
            case "extend", [*low, high]:
                return pool.extend(high, min=low[0] if low else None)
            case "exclude", [dry_run, *values]:
                return shown(pool.exclude(values, dry_run=dry_run), COUNTS)
            case "exclude_codes", [skips, *codes]:
                return shown(pool.exclude(codes, skip_misfits=skips == "1"), COUNTS)
            case "release" | "release_code", _:
                return pool.release(given)
            case "locate" | "locate_code", [value]:
                found = pool.locate(value)
                return [found.state, *(shown(found, "position reached") if found.range else [])]
    sys.exit(f"no verb {verb!r}")


def obey(verb, name, *words):
    if verb == "create":
        return create(name, *words)
    if verb in ("drop", "forget"):
        return store.drop_pool(name, forget=verb == "forget")
    return on_pool(verb, name, words)


for line in sys.stdin:
    try:
        print("ok", *obey(*line.rstrip("\n").split("\t")) or [], flush=True)
    except idmint.Error as error:
        print("error", error.status, error, flush=True)
