/* Requests to etcd's JSON gateway, with failover, within a time limit. */
#ifndef IDMINT_STORE_ETCD_GATEWAY_H
#define IDMINT_STORE_ETCD_GATEWAY_H

#include "store/backoff.h"
#include "store/etcd/address.h"

#include <curl/curl.h>
#include <jansson.h>

typedef struct {
    char release[32];
    int64_t index, revision;
    int64_t lasts_until; /* 0 once another connection has been made */
} member_status;

typedef struct {
    etcd_address address;
    CURL *curl;
    bool logged_in;
    char *token; /* the Authorization header; none for a cluster without authentication */
    size_t endpoint;
    bool answered; /* at some time */
    call_timer timer;
    member_status member;
    char curl_message[CURL_ERROR_SIZE];

    /* About the latest request. */
    bool resent;    /* so an earlier copy may have been applied */
    bool compacted; /* it failed because it asked for a revision that is gone */
    char cluster_id[24];
    int64_t term;
} gateway;

/* `link` starts as zeros, and needs closing even if this fails. Nothing is sent yet. */
idmint_status gateway_open(gateway *link, const char *location, uint64_t time_limit_milliseconds,
                           idmint_error *error);
void gateway_close(gateway *link, bool forked);

/* Takes over the request, for which NULL means that memory ran out. It may be sent several times,
 * so it must do no harm if it arrives twice or late. The caller releases the reply. */
idmint_status gateway_request(gateway *link, const char *method, json_t *request, json_t **reply,
                              idmint_error *error);

/* etcd writes 64-bit numbers as strings, and leaves out those that are 0. */
int64_t reply_number(const json_t *object, const char *name);
int64_t reply_revision(const json_t *reply);

#endif
