/* What stands for each {field} of a script. The characters that a name or a code may have mean
 * nothing inside any dialect's quotes or comments, nor to its command-line client. */
#ifndef IDMINT_POOL_TRANSFER_EXPORT_FIELDS_H
#define IDMINT_POOL_TRANSFER_EXPORT_FIELDS_H

#include <idmint.h>

typedef char field_text[IDMINT_NAME_SIZE];

typedef struct {
    field_text table;
    field_text stem;    /* of its routines' and views' names: `table`, unless that is long */
    field_text tag;     /* a hash of `table` */
    field_text loading; /* the table that is loaded first, whose name is this export's own */
    field_text pool;    /* a hash of the pool's identity */
    field_text type, collation; /* of a value in SQL; the second is SQL Server's, for codes */
    /* The most characters and bits, with the sign, that a value of the pool can have, and the least
     * value. For codes that is 0. */
    field_text length, bits, lowest;
    field_text count, before;  /* of the rows, and the RowID before the first */
    field_text is_foreign;     /* a condition on `filler`, the pool that is noted for the table */
    field_text target, column; /* what gets a default */
    field_text trigger;
} export_fields;

/* Refuses the names with which a script could not load. `first_row` is set. */
idmint_status export_fields_fill(export_fields *fields, idmint_pool *pool, uint64_t count,
                                 const idmint_export_options *options, idmint_error *error);

/* Writes a text with its fields filled in, and gives the end. */
char *put_script(char *out, const char *text, const export_fields *fields);

#endif
