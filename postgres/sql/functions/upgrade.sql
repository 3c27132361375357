-- Making and upgrading the store.

-- Its body is read as text.
CREATE OR REPLACE FUNCTION idmint_internal.code_version() RETURNS integer LANGUAGE sql IMMUTABLE
AS 'SELECT @code_version@';

CREATE OR REPLACE FUNCTION idmint_internal.install_store() RETURNS void LANGUAGE @managing@ AS $install$
\ir schema/install.sql
$install$;

CREATE OR REPLACE FUNCTION idmint_upgrade() RETURNS void LANGUAGE sql RETURN idmint_internal.install_store();

CREATE OR REPLACE FUNCTION idmint_upgrade_due() RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp AS $$
    SELECT store NOT IN (0, edition)
           OR EXISTS (SELECT FROM pg_available_extensions WHERE name = 'idmint' AND installed_version <> default_version)
    FROM (
\ir schema/code_versions.sql
    ) AS versions
$$;
