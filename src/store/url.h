/* Splitting a store's URL, in place. PostgreSQL's is left to libpq, whose reading of it counts. */
#ifndef IDMINT_STORE_URL_H
#define IDMINT_STORE_URL_H

#include <stdbool.h>

#define DIGITS "0123456789"
#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS

/* [USER[:PASSWORD]@]HOSTS[/PATH][?QUERY], still escaped. A part that is absent is NULL. */
typedef struct {
    char *user, *password, *hosts, *path, *query;
} url_parts;

/* Takes what follows "://". Gives false for an '@' after a '/' or '?', as a password with one of
 * those would be taken for other parts. */
bool url_split(char *text, url_parts *out);

typedef enum { URL_SERVER_SOUND, URL_BAD_HOST, URL_BAD_PORT } url_verdict;
/* HOST[:PORT]. An IPv6 address loses its brackets. Without a port, `port` stays as it is. */
url_verdict url_split_server(char *text, const char **host, unsigned *port);

/* A '%' that stands for no character, or for NUL, stays as it is, and the result is false. */
bool url_unescape(char *text);

/* False for an empty text. */
bool consists_of(const char *text, const char *allowed);

#endif
