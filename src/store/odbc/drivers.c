/* Choosing a driver for a URL, and spelling the URL as that driver's connection string. */
#include "store/odbc/location.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

unsigned location_rank_driver(const odbc_location *location, const char *driver)
{
    static const char microsoft[] = "ODBC Driver ";
    if (location->kind == MYSQL_URL)
        return mentions(driver, "MariaDB") ? 2 : mentions(driver, "MySQL");
    /* The highest NN in "ODBC Driver NN for SQL Server". */
    if (strncmp(driver, microsoft, strlen(microsoft)) != 0 || !strstr(driver, " for SQL Server"))
        return 0;
    return (unsigned)strtoul(driver + strlen(microsoft), NULL, 10);
}

static void spell_keyword(growing_text *out, const char *name, const char *value)
{
    text_add(out, "%s={", name);
    for (; *value; value++)
        text_add(out, "%c%s", *value, *value == '}' ? "}" : "");
    text_add(out, "};");
}

/* This driver passes over a name that it does not know, reads "true" as 0, and without SSLVERIFY
 * accepts a server that has no TLS. Each would leave a connection unencrypted in silence. */
static idmint_status finish_for_mariadb(const odbc_location *location, growing_text *out,
                                        idmint_error *error)
{
    static const char *const files[] = {"sslca", "sslcapath", "sslcert", "sslkey", NULL};
    static const char *const others[] = {"DATABASE", "UID", "PWD", "socket", NULL};
    for (size_t i = 0; i < location->keyword_count; i++) {
        keyword given = location->keywords[i];
        if (is_among(given.name, files) ||
            (strcasecmp(given.name, "sslverify") == 0 && strcmp(given.value, "1") == 0))
            text_add(out, ";SSLVERIFY=1");
        else if (!is_among(given.name, others))
            return fail(error, IDMINT_INVALID,
                        "with MariaDB's driver, the settings of a URL are sslverify=1, sslca, "
                        "sslcapath, sslcert, sslkey, socket and driver; for others, give a "
                        "connection string after odbc:");
    }
    return IDMINT_OK;
}

static idmint_status refuse_no_driver(const odbc_location *location, idmint_error *error)
{
    return fail(error, IDMINT_SYSTEM, "no ODBC driver for %s, or name one with ?driver=NAME",
                location->kind == MYSQL_URL
                    ? "MySQL or MariaDB is installed; install MariaDB Connector/ODBC (odbc-mariadb "
                      "on Debian or Ubuntu, mariadb-connector-odbc on Red Hat)"
                    : "SQL Server is installed; install Microsoft's ODBC Driver 18 for SQL Server "
                      "(its package is msodbcsql18)");
}

idmint_status location_spell(const odbc_location *location, const char *driver, unsigned seconds,
                             growing_text *out, idmint_error *error)
{
    if (location->kind == GIVEN_WHOLE) {
        text_add(out, "%s", location->whole);
        return IDMINT_OK;
    }
    if (!driver)
        return refuse_no_driver(location, error);
    spell_keyword(out, "DRIVER", driver);
    for (size_t i = 0; i < location->keyword_count; i++)
        spell_keyword(out, location->keywords[i].name, location->keywords[i].value);
    if (location->kind == SQL_SERVER_URL) {
        text_add(out, "SERVER=tcp:%s,%u", location->host, location->port ? location->port : 1433);
        return IDMINT_OK;
    }
    text_add(out, "SERVER=%s;", location->host);
    if (location->port)
        text_add(out, "PORT=%u;", location->port);
    bool mariadb = mentions(driver, "MariaDB") || mentions(driver, "maodbc");
    const char *joint = mariadb ? "_" : "";
    text_add(out, "READ%sTIMEOUT=%u;WRITE%sTIMEOUT=%u", joint, seconds, joint, seconds);
    return mariadb ? finish_for_mariadb(location, out, error) : IDMINT_OK;
}
