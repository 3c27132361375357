/* What the extension's files share. Include it first. */
#ifndef IDMINT_POSTGRES_EXTENSION_H
#define IDMINT_POSTGRES_EXTENSION_H

#include <postgres.h>

#include <fmgr.h>
#if PG_VERSION_NUM >= 160000
#include <varatt.h>
#endif

#include <idmint.h>

/* Starts the definition of a function that SQL calls. */
#define SQL_FUNCTION(name)                                                                         \
    PG_FUNCTION_INFO_V1(name);                                                                     \
    Datum name(PG_FUNCTION_ARGS)

#define ERRCODE_TOO_NEW MAKE_SQLSTATE('I', 'D', 'M', '0', '1')

/* Raises an error if the database has a later version of the extension than this library. */
void require_known_version(void);
/* Gives the owner of the schema idmint. Raises an error if there is no store yet, or if it or the
 * extension is from another release than this library. */
Oid require_store(void);

/* Raises a library error with the SQLSTATE that fits its status. It does not return, so the caller
 * first frees whatever the library allocated. */
_Noreturn void raise_error(const idmint_error *error) __attribute__((cold));
/* The same, for a statement that may hold a key or a secret code: the server's log leaves it out.
 */
_Noreturn void raise_secret_error(const idmint_error *error) __attribute__((cold));

static inline void require(idmint_status status, const idmint_error *error)
{
    if (status != IDMINT_OK)
        raise_error(error);
}

#endif
