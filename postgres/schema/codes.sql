-- Pools of codes. The store keeps a pool's format and never reads it.

-- As create_pool. Such a pool's row has 1000 added to the version of its permutation: release 0.1.0 would
-- issue bare numbers from it, and that version is all that it checks.
CREATE OR REPLACE FUNCTION idmint.create_code_pool(
    code_format text, pool_name text, pool_identity bytea, pool_key bytea, permutation bigint,
    warn_below numeric, grow_to bigint, mins bigint[], maxes bigint[], cursor bigint DEFAULT 0,
    excluded bigint[] DEFAULT '{}', outside bigint[] DEFAULT '{}', unused bigint[] DEFAULT '{}',
    released bigint[] DEFAULT '{}', retired boolean DEFAULT false)
RETURNS void LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM idmint.create_pool(pool_name, pool_identity, pool_key, permutation + 1000, warn_below, grow_to,
                               mins, maxes, cursor, excluded, outside, unused, released, retired);
    INSERT INTO idmint.code_format SELECT id, code_format FROM idmint.pool WHERE name = pool_name;
END $$;
