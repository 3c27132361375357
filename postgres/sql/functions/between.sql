-- idmint_between for text. An edition supplies two functions of a span ("from", "to", layout):
--
--   idmint_internal.span_bound(side integer, ...) RETURNS text: for an index; see src/id/format/span.h
--   idmint_internal.span_holds(id text, ...) RETURNS boolean: the answer, since eras share bounds

-- Whether the collation of the argument puts IDs in the order of their bytes. The samples try each
-- character, numbers read by value, and the pairs that some language takes for one letter.
CREATE OR REPLACE FUNCTION idmint_internal.sorts_ids(collated text) RETURNS boolean
LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    earlier text := '';
    sample text;
BEGIN
    FOREACH sample IN ARRAY '{0Z,10,1Z,2,9Z,A0,AA,AE,AZ,B0,BZ,C0,CH,CS,CZ,D0,DD,DH,DZ,DZZ,E0,EZ,F0,FZ,
        G0,GB,GJ,GY,GZ,H0,HZ,I0,IJ,IZ,J0,JZ,K0,KH,KP,KZ,L0,LJ,LL,LY,LZ,M0,MZ,N0,NG,NJ,NY,NZ,O0,OZ,
        P0,PH,PZ,Q0,QZ,R0,RR,RZ,S0,SH,SZ,SZZ,T0,TH,TS,TZ,U0,UZ,V0,VZ,W0,WZ,X0,XZ,Y0,YZ,Z0,ZH,ZZ}'::text[]
    LOOP
        IF earlier >= sample THEN
            RETURN false;
        END IF;
        earlier := sample;
    END LOOP;
    RETURN true;
END $$;

-- The planner must put the body in place of the call, so it has no STRICT, SET or subquery. A body in
-- quotes is read anew for each call, with the column's collation, which is that of its index. It is
-- read with the caller's search_path too, hence the full names. The planner takes a bare function to
-- pass a third of the rows, and `<> 0` to pass nearly all.
DO $do$
DECLARE
    kind text;
BEGIN
    FOREACH kind IN ARRAY '{text,bpchar}'::text[] LOOP
        EXECUTE pg_catalog.format($sql$
CREATE OR REPLACE FUNCTION idmint_between(id pg_catalog.%1$s, "from" timestamptz, "to" timestamptz,
                                          layout text DEFAULT idmint_internal.unnamed_layout())
RETURNS boolean LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT CASE WHEN idmint_internal.sorts_ids($4)
                THEN $1 OPERATOR(pg_catalog.>=) idmint_internal.span_bound(0, $2, $3, $4)::pg_catalog.%1$s
                 AND $1 OPERATOR(pg_catalog.<=) idmint_internal.span_bound(1, $2, $3, $4)::pg_catalog.%1$s
                 AND ($1 OPERATOR(pg_catalog.>=) idmint_internal.span_bound(2, $2, $3, $4)::pg_catalog.%1$s
                   OR $1 OPERATOR(pg_catalog.<=) idmint_internal.span_bound(3, $2, $3, $4)::pg_catalog.%1$s)
                ELSE true END
           AND idmint_internal.span_holds($1::pg_catalog.text, $2, $3, $4)::integer
               OPERATOR(pg_catalog.<>) 0
$$$sql$, kind);
    END LOOP;
END $do$;
