\ir functions/unnamed_layout.sql

-- IDs come as text, which suits every layout and driver, and which a column of type idmint,
-- char(n) or text takes as its default. Parallel workers share the mark as all backends do.
CREATE OR REPLACE FUNCTION idmint_new(layout text DEFAULT '16') RETURNS text
    LANGUAGE c VOLATILE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_new';

CREATE OR REPLACE FUNCTION idmint_at("time" timestamptz, key bigint, layout text DEFAULT '16') RETURNS text
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_at';
CREATE OR REPLACE FUNCTION idmint_floor("time" timestamptz, layout text DEFAULT idmint_internal.unnamed_layout())
    RETURNS text LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_floor';

CREATE OR REPLACE FUNCTION idmint_time(id text, layout text DEFAULT '24') RETURNS timestamptz
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_time';
CREATE OR REPLACE FUNCTION idmint_time(id idmint, layout text DEFAULT '24') RETURNS timestamptz
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN idmint_time(id::text, layout);

CREATE OR REPLACE FUNCTION idmint_format(id text, layout text DEFAULT '24') RETURNS text
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_format';
CREATE OR REPLACE FUNCTION idmint_format(id idmint, layout text DEFAULT '24') RETURNS text
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN idmint_format(id::text, layout);

CREATE OR REPLACE FUNCTION idmint_plain(id text, layout text DEFAULT '24') RETURNS text
    LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_plain';
CREATE OR REPLACE FUNCTION idmint_plain(id idmint, layout text DEFAULT '24') RETURNS text
    LANGUAGE sql IMMUTABLE STRICT PARALLEL SAFE RETURN idmint_plain(id::text, layout);

CREATE OR REPLACE FUNCTION idmint_state(layout text DEFAULT '16', OUT host_code text, OUT lead interval,
                             OUT claimed_until timestamptz)
    LANGUAGE c VOLATILE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME', 'sql_state';
CREATE OR REPLACE FUNCTION idmint_state_reset() RETURNS integer
    LANGUAGE c VOLATILE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'sql_state_reset';
