-- Telling a code that was typed from one that a program took for a number or a date, as src/code/mangled.c
-- does. docs/internals/mangled-codes.md has the rules. `plain` is an outline, with the collation "C".

CREATE OR REPLACE FUNCTION idmint_internal.outline(typed text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN ltrim(rtrim(upper(regexp_replace(idmint_internal.narrowed(typed COLLATE "C"),
                                        '[^-+.,/:#0-9A-Za-z]', ' ', 'g')), '-+.,/: '));

CREATE OR REPLACE FUNCTION idmint_internal.less_zero_fraction(plain text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN CASE WHEN plain ~ '^[^.]*[0-9][.]0+$' THEN split_part(plain, '.', 1) ELSE plain END;

-- The pattern, with the places of the check.
CREATE OR REPLACE FUNCTION idmint_internal.model(format idmint_internal.code_format) RETURNS text
LANGUAGE sql IMMUTABLE
RETURN idmint_internal.with_date(split_part(format.description, ',', 1), '########') || repeat('#', format.check_width);

CREATE OR REPLACE FUNCTION idmint_internal.has_one_point(format idmint_internal.code_format) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN idmint_internal.model(format) ~ '^[^.]*[.][^.]*$';

CREATE OR REPLACE FUNCTION idmint_internal.has_delimiter_at_point(format idmint_internal.code_format, plain text)
RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN regexp_replace(idmint_internal.model(format), '[-_.:/ ]+', '-', 'g')
       ~ ('[^-]-([^-]-?){' || least(length(split_part(plain, '.', 2)), 64)::text || '}$');

-- An E after the first place can start an exponent.
CREATE OR REPLACE FUNCTION idmint_internal.may_be_number(format idmint_internal.code_format) RETURNS boolean
LANGUAGE sql IMMUTABLE RETURN upper(format.places) ~ '^[^A-Z][^A-DF-Z]*$';

-- Whether it is digits, perhaps with a point and zeros, that stand for no other digits.
CREATE OR REPLACE FUNCTION idmint_internal.is_sure_integer(format idmint_internal.code_format, plain text)
RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN plain ~ '^[0-9]+([.]0+)?$' AND plain !~ '^[0-9]{1,3}[.]000$|^0*[1-9][0-9]{15,}[.]'
       AND NOT (idmint_internal.may_be_number(format)
                AND upper(replace(replace(format.places, '?', '*'), '*', format.alphabet)) ~ 'E'
                AND (plain ~ '^0*[1-9][0-9]{15}'
                     OR length(btrim(split_part(plain, '.', 1), '0')) + 2 <= length(format.places)));

CREATE OR REPLACE FUNCTION idmint_internal.is_date(format idmint_internal.code_format, plain text)
RETURNS boolean LANGUAGE sql IMMUTABLE
RETURN idmint_internal.model(format) ~ '^[0-9#]+[-./][-./0-9#]+$'
       AND (plain ~ '^(([0-9]{1,2}[-./]){2}[0-9]{4}|[12][0-9]{3}(-[0-9]{2}){2}|[0-9]{1,2}-[A-Z]{3}|[A-Z]{3}-[0-9]{2})$'
            OR strpos(format.description, '{') > 0
               AND plain ~ ('^([0-9]{1,2}[-./][0-9A-Z]{1,2}[A-Z]?[-./][0-9]{2,4}|[12][0-9]{3}([-./][0-9]{1,2}){2}'
                            '|[-./0-9A-Z]+[ T][0-9]{1,2}:[0-9]{2}[-+.: 0-9A-Z]*)$'));

-- For an outline whose letters and digits make `code`: what else it looks like, or NULL.
CREATE OR REPLACE FUNCTION idmint_internal.other_meaning(format idmint_internal.code_format, plain text, code text)
RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    is_number constant boolean := plain ~ '^[0-9 ]*[.][0-9]+$';
BEGIN
    RETURN CASE
        WHEN plain = idmint_internal.outline(code) THEN NULL
        WHEN plain ~ '^-([0-9.][0-9. ]*|[0-9.]+E-?[0-9]+)$' THEN 'a number with a minus sign'
        WHEN plain ~ '^([0-9]*[.][0-9]+E-?|[0-9]E-)[0-9]+$' THEN 'a number in scientific notation'
        WHEN CASE WHEN plain <> idmint_internal.less_zero_fraction(plain)
                  THEN is_number OR NOT idmint_internal.has_delimiter_at_point(format, plain)
                  ELSE is_number AND NOT idmint_internal.has_delimiter_at_point(format, plain)
                       AND (plain !~ '^([0-9]{3}|[1-9][0-9]?)[.][0-9]{3}$' OR idmint_internal.has_one_point(format))
             END THEN 'a number with a fraction'
        WHEN idmint_internal.is_date(format, plain) THEN 'a date' END;
END $$;

-- For an outline that is no code: what a program may have made of one to give it, or NULL.
CREATE OR REPLACE FUNCTION idmint_internal.lost_form(format idmint_internal.code_format, plain text)
RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    count constant integer := length(translate(plain, '-+.,/:# ', ''));
    places constant integer := length(format.places);
BEGIN
    RETURN CASE
        WHEN NOT idmint_internal.may_be_number(format) THEN NULL
        WHEN idmint_internal.is_sure_integer(format, plain) THEN CASE
            WHEN idmint_internal.has_one_point(format) AND length(ltrim(split_part(plain, '.', 1), '0')) <= places
                THEN 'a number that has lost its point'
            WHEN plain ~ '[.]' AND count = places AND idmint_internal.has_delimiter_at_point(format, plain)
                THEN 'a number with a fraction' END
        WHEN plain ~ '^([-+]?[0-9.,]*[0-9]E[-+]?)?[0-9]+$' THEN 'a number from scientific notation'
        WHEN plain ~ '^-[0-9]+$' AND format.description !~ '^-' OR plain ~ '^[0-9 ]+$' AND count > places THEN NULL
        WHEN plain ~ '^[-+]?[0-9., ]*[0-9]$' THEN 'a number with a fraction, a sign or groups'
        WHEN plain ~ '^(#+|INF|INFINITY)$' THEN 'a number that was too large'
        WHEN idmint_internal.is_date(format, plain) THEN 'a date' END;
END $$;
