/* All that the client knows of earlier releases' schemas. The steps: postgres/schema/steps. */
#ifndef IDMINT_STORE_POSTGRES_MIGRATIONS_H
#define IDMINT_STORE_POSTGRES_MIGRATIONS_H

#include <stdbool.h>

/* The SQL that makes or upgrades the schema. Unless `upgrading`, it leaves one that exists as it
 * is, and fails if that is too old for pools. The caller frees it; NULL means no memory. */
char *install_query(bool upgrading);

#endif
