/* Choosing a driver for a URL, and spelling the URL as that driver's connection string. */
#include "store/odbc/location.h"

#include "base/error.h"
#include "store/url.h"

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

/* MySQL's driver reads a number in braces as 0. */
static void spell_keyword(growing_text *out, const char *name, const char *value)
{
    bool braced = !consists_of(value, "0123456789");
    text_add(out, "%s=%s", name, braced ? "{" : "");
    for (; *value; value++)
        text_add(out, "%c%s", *value, *value == '}' ? "}" : "");
    text_add(out, "%s;", braced ? "}" : "");
}

static const char *const tls_files[] = {"sslca", "sslcapath", "sslcert", "sslkey", NULL};

/* TLS with a verified server is the default, unless that is on this machine. A driver's own setting
 * for it has the last word. */
static idmint_status choose_tls(const odbc_location *location, bool *verifies, idmint_error *error)
{
    static const char *const local[] = {"localhost", "127.0.0.1", "::1", "[::1]", NULL};
    static const char *const own[] = {"sslmode", "ssl-mode", "Encrypt", NULL};
    bool is_asked = false, is_declined = false;
    for (size_t i = 0; i < location->keyword_count; i++) {
        keyword given = location->keywords[i];
        is_asked |= is_among(given.name, tls_files);
        is_declined |= is_among(given.name, own);
        if (strcasecmp(given.name, "sslverify") != 0)
            continue;
        if (strcmp(given.value, "0") != 0 && strcmp(given.value, "1") != 0)
            return fail(error, IDMINT_INVALID, "the store's URL takes sslverify=1 or sslverify=0");
        is_asked |= *given.value == '1';
        is_declined |= *given.value == '0';
    }
    *verifies = !is_declined && (is_asked || !is_among(location->host, local));
    return IDMINT_OK;
}

/* This driver passes over a name that it does not know, and so would ignore a misspelt one. */
static idmint_status validate_for_mariadb(const odbc_location *location, idmint_error *error)
{
    static const char *const others[] = {"DATABASE", "UID", "PWD", "socket", "sslverify", NULL};
    for (size_t i = 0; i < location->keyword_count; i++) {
        const char *name = location->keywords[i].name;
        if (!is_among(name, tls_files) && !is_among(name, others))
            return fail(error, IDMINT_INVALID,
                        "with MariaDB's driver, the settings of a URL are sslverify=1 or 0, sslca, "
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
    bool verifies = false;
    idmint_status status = choose_tls(location, &verifies, error);
    if (status != IDMINT_OK)
        return status;
    spell_keyword(out, "DRIVER", driver);
    for (size_t i = 0; i < location->keyword_count; i++)
        spell_keyword(out, location->keywords[i].name, location->keywords[i].value);
    if (location->kind == SQL_SERVER_URL) {
        text_add(out, "%sSERVER=tcp:%s,%u", verifies ? "Encrypt=yes;" : "", location->host,
                 location->port ? location->port : 1433);
        return IDMINT_OK;
    }
    text_add(out, "SERVER=%s;", location->host);
    if (location->port)
        text_add(out, "PORT=%u;", location->port);
    bool mariadb = mentions(driver, "MariaDB") || mentions(driver, "maodbc");
    const char *joint = mariadb ? "_" : "";
    text_add(out, "READ%sTIMEOUT=%u;WRITE%sTIMEOUT=%u", joint, seconds, joint, seconds);
    if (verifies)
        text_add(out, ";%s", mariadb ? "SSLVERIFY=1" : "SSLMODE=VERIFY_IDENTITY");
    return mariadb ? validate_for_mariadb(location, error) : IDMINT_OK;
}
