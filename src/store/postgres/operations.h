/* The operations of store.h, each as one call of the schema's functions. */
#ifndef IDMINT_STORE_POSTGRES_OPERATIONS_H
#define IDMINT_STORE_POSTGRES_OPERATIONS_H

#include "store/store.h"

#define OPERATION(name) __typeof__(*((store_operations *)0)->name) postgres_##name

OPERATION(create);
OPERATION(load);
OPERATION(list);
OPERATION(drawers);
OPERATION(drop);
OPERATION(forget);
OPERATION(dump);
OPERATION(configure);

OPERATION(reserve);
OPERATION(recover);
OPERATION(give_back);
OPERATION(release);
OPERATION(locate);
OPERATION(exclude);
OPERATION(outside);
OPERATION(extend);

OPERATION(load_scope);
OPERATION(list_scopes);
OPERATION(drop_scope);

OPERATION(claims);
OPERATION(swap_claim);

OPERATION(upgrade);

#endif
