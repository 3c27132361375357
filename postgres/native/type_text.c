/* Reading and writing the type idmint. */
#include "packed_id.h"

#include "id/format/text.h"
#include "type_times.h"

#include <libpq/pqformat.h>
#include <utils/array.h>
#include <utils/builtins.h>

enum { BASE = 37, LONG_LENGTH = SHORT_LENGTH + USUAL_TAIL_WIDTH };

static uint64 pack_half(const char *characters, size_t length)
{
    uint64 half = 0;
    for (size_t i = 0; i < HALF_LENGTH; i++) {
        int digit = i >= length ? 0 : characters[i] - (characters[i] < 'A' ? '0' - 1 : 'A' - 11);
        half = half * BASE + (uint64)digit;
    }
    return half;
}

static void unpack_half(uint64 half, char *out)
{
    static const char characters[] = "\0000123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    for (size_t i = HALF_LENGTH; i-- > 0; half /= BASE)
        out[i] = characters[half % BASE];
}

size_t unpack_id(const packed_id *id, char out[PACKED_LENGTH])
{
    unpack_half(id->high, out);
    unpack_half(id->low, out + HALF_LENGTH);
    return strnlen(out, PACKED_LENGTH);
}

/* From 16 on, a caller such as pg_input_is_valid or COPY's ON_ERROR can ask to go on. */
static Datum refuse(FunctionCallInfo fcinfo, int sqlstate, const char *cause, const char *hint)
{
#if PG_VERSION_NUM >= 160000
    errsave(fcinfo->context,
#else
    ereport(ERROR,
#endif
            errcode(sqlstate), errmsg("invalid input for type idmint: %s", cause),
            hint ? errhint("%s", hint) : 0);
    PG_RETURN_NULL();
}

/* Like the layout 24, idmint(24) takes short IDs too. */
static bool has_length(size_t length, int32 modifier)
{
    return modifier < 0 || length == (size_t)modifier ||
           (modifier == LONG_LENGTH && length == SHORT_LENGTH);
}

static Datum refuse_length(FunctionCallInfo fcinfo, const char *characters, size_t length,
                           int32 wanted)
{
    return refuse(fcinfo, ERRCODE_INVALID_TEXT_REPRESENTATION,
                  psprintf("'%.*s' has %zu characters, and idmint(%d) takes %s %d", (int)length,
                           characters, length, wanted, wanted == LONG_LENGTH ? "16 or" : "exactly",
                           wanted),
                  NULL);
}

/* The server gives a column's modifier to input functions however they are declared. */
static int32 modifier_of(FunctionCallInfo fcinfo)
{
    return PG_NARGS() == 3 ? PG_GETARG_INT32(2) : -1;
}

/* In coalesce(id, 'n/a') the server reads the text as an ID, and would give NA. Few IDs lack a
 * digit, and those are known by their length, or after a prefix by ending in capitals. */
static bool is_changed_word(const char *input, size_t input_length, const char *characters,
                            size_t length, int32 modifier)
{
    for (size_t i = 0; i < length; i++)
        if (characters[i] <= '9')
            return false;
    size_t capitals = 0;
    while (capitals < input_length && input[input_length - capitals - 1] >= 'A' &&
           input[input_length - capitals - 1] <= 'Z')
        capitals++;
    return capitals < Min(input_length, 4) && length != SHORT_LENGTH && length != 20 &&
           length != LONG_LENGTH && (int32)length != modifier;
}

static Datum read_id(FunctionCallInfo fcinfo, const char *input, size_t input_length,
                     int32 modifier)
{
    char characters[LONGEST_ID];
    size_t length;
    idmint_error error;
    idmint_status status = id_characters(NULL, input, input_length, characters, &length, &error);
    /* Text with no delimiter may be the type's own output, which must always be read back. */
    if ((status != IDMINT_OK || length != input_length) && is_written_time(input, input_length))
        return refuse(fcinfo, ERRCODE_INVALID_TEXT_REPRESENTATION,
                      psprintf("'%.*s' is a date or a time", (int)input_length, input), TIME_HINT);
    if (status != IDMINT_OK)
        return refuse(fcinfo, ERRCODE_INVALID_TEXT_REPRESENTATION, error.message, NULL);
    if (length == 0)
        return refuse(fcinfo, ERRCODE_INVALID_TEXT_REPRESENTATION, "it has no letter or digit",
                      NULL);
    if (length > PACKED_LENGTH)
        return refuse(
            fcinfo, ERRCODE_STRING_DATA_RIGHT_TRUNCATION,
            psprintf("it has %zu characters, and the type holds %d", length, PACKED_LENGTH),
            "Keep longer IDs in a column of type text COLLATE \"C\".");
    if (!has_length(length, modifier))
        return refuse_length(fcinfo, characters, length, modifier);
    if (is_changed_word(input, input_length, characters, length, modifier))
        return refuse(fcinfo, ERRCODE_INVALID_TEXT_REPRESENTATION,
                      psprintf("'%.*s' is a word, not an ID", (int)input_length, input),
                      "To mix IDs with other text, write id::text. " TIME_HINT);

    packed_id *id = palloc(sizeof *id);
    id->high = pack_half(characters, length);
    id->low = length > HALF_LENGTH ? pack_half(characters + HALF_LENGTH, length - HALF_LENGTH) : 0;
    PG_RETURN_POINTER(id);
}

SQL_FUNCTION(sql_in)
{
    const char *input = PG_GETARG_CSTRING(0);
    return read_id(fcinfo, input, strlen(input), modifier_of(fcinfo));
}

SQL_FUNCTION(sql_from_text)
{
    const text *input = PG_GETARG_TEXT_PP(0);
    return read_id(fcinfo, VARDATA_ANY(input), VARSIZE_ANY_EXHDR(input), -1);
}

/* The binary form is the characters, so that a driver can use its codec for text. */
SQL_FUNCTION(sql_receive)
{
    StringInfo message = (StringInfo)PG_GETARG_POINTER(0);
    int length = message->len - message->cursor;
    return read_id(fcinfo, pq_getmsgbytes(message, length), (size_t)length, modifier_of(fcinfo));
}

SQL_FUNCTION(sql_out)
{
    char *out = palloc(PACKED_LENGTH + 1);
    out[unpack_id(packed_id_of(PG_GETARG_DATUM(0)), out)] = '\0';
    PG_RETURN_CSTRING(out);
}

/* Also sends: text and bytea are laid out alike. */
SQL_FUNCTION(sql_to_text)
{
    text *out = palloc(VARHDRSZ + PACKED_LENGTH);
    SET_VARSIZE(out, VARHDRSZ + unpack_id(packed_id_of(PG_GETARG_DATUM(0)), VARDATA(out)));
    PG_RETURN_TEXT_P(out);
}

/* The modifier of idmint(16) is the number of characters. */
SQL_FUNCTION(sql_modifier_in)
{
    int count;
    const int32 *modifiers = ArrayGetIntegerTypmods(PG_GETARG_ARRAYTYPE_P(0), &count);
    if (count != 1 || modifiers[0] < 1 || modifiers[0] > PACKED_LENGTH)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("the type idmint takes one length, from 1 to %d", PACKED_LENGTH),
                errhint("Keep longer IDs in a column of type text COLLATE \"C\"."));
    PG_RETURN_INT32(modifiers[0]);
}

/* Unlike char(n), it neither pads nor cuts, even in an explicit cast. */
SQL_FUNCTION(sql_require_length)
{
    char characters[PACKED_LENGTH];
    size_t length = unpack_id(packed_id_of(PG_GETARG_DATUM(0)), characters);
    int32 modifier = PG_GETARG_INT32(1);
    if (!has_length(length, modifier))
        return refuse_length(fcinfo, characters, length, modifier);
    return PG_GETARG_DATUM(0);
}
