/* All that differs between servers. */
#ifndef IDMINT_STORE_ODBC_DIALECT_H
#define IDMINT_STORE_ODBC_DIALECT_H

#include <idmint.h>

/* A state of the server in which a commit could be lost, and so its values issued again. */
typedef struct {
    const char *condition; /* in SQL */
    const char *remedy;
    idmint_status status;
} server_hazard;

/* What shows that the tables were restored, or are on another server. Each is read as text. */
enum {
    SIGNAL_SERVER, /* the server, its history and the database */
    SIGNAL_BIRTH,  /* a number that is greater for tables that were made later */
    SIGNAL_CLOCK,  /* if that number is a time in whole seconds: the time now, in milliseconds */
    SIGNAL_COUNT
};

typedef struct {
    const char *session; /* a statement that starts each connection */
    const char *schema;  /* before a table's name, so that all users mean the same table */
    const char *long_text, *table_options;
    const server_hazard *hazards;      /* up to one with no condition */
    const char *signals[SIGNAL_COUNT]; /* expressions, or NULL */
    /* Statements whose second cell names a cluster in which several members take writes. */
    const char *clusters[2];
    const char *packet_size; /* a query for the length at which a statement ends the connection */
    bool inherits_grants;    /* as in PostgreSQL */
} sql_dialect;

/* By ODBC's SQL_DBMS_NAME; NULL for a product whose commits idmint cannot vouch for. */
const sql_dialect *dialect_of(const char *product);

#endif
