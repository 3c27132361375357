/* Which release the database's SQL is from. */
#ifndef IDMINT_POSTGRES_VERSION_H
#define IDMINT_POSTGRES_VERSION_H

#include "extension.h"

/* The code version of the schema idmint or idmint_internal, or 0 if it has none. */
long code_version_in(const char *schema);
bool has_store(void);
/* InvalidOid if there is no schema idmint. */
Oid store_owner(void);

#endif
