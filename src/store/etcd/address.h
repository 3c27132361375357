/* etcd[s]://[USER:PASSWORD@]HOST[:PORT][,HOST[:PORT]...][/PREFIX][?cacert=F&cert=F&key=F] */
#ifndef IDMINT_STORE_ETCD_ADDRESS_H
#define IDMINT_STORE_ETCD_ADDRESS_H

#include <idmint.h>

enum { MOST_ENDPOINTS = 32, ENDPOINT_SIZE = 288, PREFIX_SIZE = 202 };

typedef struct {
    char endpoints[MOST_ENDPOINTS][ENDPOINT_SIZE]; /* "https://host:port" */
    size_t endpoint_count;
    char prefix[PREFIX_SIZE]; /* with a slash before, and none after */
    char *parts;              /* the location, cut up */
    size_t parts_length;
    /* Each is NULL if it was not given. */
    const char *user, *password; /* in `parts` */
    char *authority_file, *certificate_file, *key_file;
} etcd_address;

/* `out` starts as zeros, and needs freeing even if this fails. */
idmint_status address_parse(etcd_address *out, const char *location, idmint_error *error);
void address_free(etcd_address *address);

#endif
