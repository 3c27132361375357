/* All that the client knows of earlier releases' schemas. The steps: postgres/sql/schema/steps. */
#ifndef IDMINT_STORE_POSTGRES_MIGRATIONS_H
#define IDMINT_STORE_POSTGRES_MIGRATIONS_H

#include <stdbool.h>

/* The SQL that makes or upgrades the schema. It fails on an old one unless `upgrading`, and always
 * where old SQL functions would be left over a new schema. The caller frees it; NULL means no
 * memory. */
char *install_query(bool upgrading);

#endif
