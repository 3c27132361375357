/* What a member says of itself: its release, and whether its cluster was restored. */
#ifndef IDMINT_STORE_ETCD_CLUSTER_H
#define IDMINT_STORE_ETCD_CLUSTER_H

#include "store/etcd/gateway.h"
#include "store/ledger/ledger.h"

/* IDMINT_REFUSED if the member's release can lose a write. */
idmint_status cluster_permit_write(gateway *link, idmint_error *error);

/* Call it just after reading a head, with the home that the head has on record. */
idmint_status cluster_find_home(gateway *link, store_home recorded, store_home *out,
                                idmint_error *error);

#endif
