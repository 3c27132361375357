/* From a location to a connection string. */
#ifndef IDMINT_STORE_ODBC_LOCATION_H
#define IDMINT_STORE_ODBC_LOCATION_H

#include "store/odbc/text.h"

#include <idmint.h>

enum { LONGEST_LOCATION = 8000, MOST_KEYWORDS = 64 };

typedef struct {
    const char *name, *value;
} keyword;

/* All texts but `whole` lie in `parts`. */
typedef struct {
    enum { GIVEN_WHOLE, MYSQL_URL, SQL_SERVER_URL } kind;
    const char *whole; /* the connection string, if it was given: part of the location itself */
    const char *host, *database, *driver;
    unsigned port;
    keyword keywords[MOST_KEYWORDS];
    size_t keyword_count;
    char parts[LONGEST_LOCATION + 1];
} odbc_location;

/* `text` starts with one of the store's schemes, and must outlast `out`. Wipe that after use. */
idmint_status location_parse(odbc_location *out, const char *text, idmint_error *error);

/* How well a driver, by its installed name, suits a URL; 0 if it does not. */
unsigned location_rank_driver(const odbc_location *location, const char *driver);

/* `driver` is NULL if none suits. The driver is told to give up after `seconds`. */
idmint_status location_spell(const odbc_location *location, const char *driver, unsigned seconds,
                             growing_text *out, idmint_error *error);

/* Whether what a driver says is free of the location's passwords. */
bool location_may_quote(const odbc_location *location, const char *message);

/* Both ignore case. `names` ends with NULL. */
bool mentions(const char *text, const char *word);
bool is_among(const char *name, const char *const *names);

#endif
