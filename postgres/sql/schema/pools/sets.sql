-- Sets of indices are multiranges. Clients pass runs of them as one array: first, count, first, count and so on.

CREATE OR REPLACE FUNCTION idmint.set_of(indices bigint[]) RETURNS int8multirange LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT coalesce(range_agg(int8range(index, index + 1)), '{}') FROM unnest(indices) AS index);
END $$;

CREATE OR REPLACE FUNCTION idmint.members(indices int8multirange) RETURNS SETOF bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT generate_series(lower(run), upper(run) - 1) FROM unnest(indices) AS run
$$;

CREATE OR REPLACE FUNCTION idmint.size_of(indices int8multirange) RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT coalesce(sum(upper(run) - lower(run)), 0) FROM unnest(indices) AS run);
END $$;

CREATE OR REPLACE FUNCTION idmint.lowest(indices int8multirange, wanted bigint) RETURNS int8multirange
LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN (SELECT coalesce(range_agg(int8range(lower(run), upper(run) - greatest(0, so_far - wanted)::bigint)), '{}')
            FROM (SELECT run, sum(upper(run) - lower(run)) OVER (ORDER BY run) AS so_far
                  FROM unnest(indices) AS run) AS counted
            WHERE so_far - (upper(run) - lower(run)) < wanted);
END $$;

CREATE OR REPLACE FUNCTION idmint.from_runs(runs bigint[]) RETURNS int8range[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT int8range(runs[at], runs[at] + runs[at + 1])
                 FROM generate_series(1, cardinality(runs), 2) AS at);
END $$;

-- For a multirange, or an array of ranges.
CREATE OR REPLACE FUNCTION idmint.to_runs(indices anyelement) RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT unnest(ARRAY[lower(run), upper(run) - lower(run)]) FROM unnest(indices) AS run);
END $$;
