/* A postgresql:// URI, as far as it can be judged without a connection. */
#ifndef IDMINT_STORE_POSTGRES_LOCATION_H
#define IDMINT_STORE_POSTGRES_LOCATION_H

#include <idmint.h>

/* `quotable` tells whether libpq's and the server's reasons for a failed connection may be shown.
 * They name hosts, users and databases, and a mistyped URI can put its password among those. */
idmint_status validate_location(const char *location, bool *quotable, idmint_error *error);

/* Takes out the options that only other clients know, and that idmint has no need of. */
void drop_others_options(char *location);

#endif
