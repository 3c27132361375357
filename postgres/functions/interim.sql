CREATE OR REPLACE FUNCTION idmint_internal.require_store(pool_name text) RETURNS void LANGUAGE plpgsql AS 'BEGIN END';
CREATE OR REPLACE FUNCTION idmint_internal.require_manager(pool_name text) RETURNS void
LANGUAGE @managing@ AS $$ BEGIN PERFORM idmint.require_manager(current_user); END $$;
CREATE OR REPLACE FUNCTION idmint_internal.require_upgraded_store(pool_name text) RETURNS void LANGUAGE sql
RETURN idmint_internal.require_manager(pool_name);
