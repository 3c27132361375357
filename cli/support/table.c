#include "support/table.h"

#include "support/store.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

short_text printed(const char *format, ...)
{
    short_text result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

/* Not Jansson, which refuses a path that is not UTF-8. */
static char *json_of(const member *request)
{
    size_t size = sizeof "{}";
    for (const member *each = request; each && each->name; each++)
        size += sizeof ",'':''" + strlen(each->name) + (each->text ? 6 * strlen(each->text) : 0);
    char *json = malloc(size);
    if (!json)
        return NULL;
    char *end = stpcpy(json, "{");
    for (const member *each = request; each && each->name; each++) {
        if (!each->text)
            continue;
        const char *quote = each->is_bare ? "" : "\"";
        end += sprintf(end, "%s\"%s\":%s", end > json + 1 ? "," : "", each->name, quote);
        for (const unsigned char *at = (const unsigned char *)each->text; *at; at++)
            end += sprintf(end, *at < ' ' || *at == '"' || *at == '\\' ? "\\u%04X" : "%c", *at);
        end = stpcpy(end, quote);
    }
    memcpy(end, "}", sizeof "}");
    return json;
}

/* The failure that the library calls `harmless` is none. */
static int call(idmint_handle *handle, const char *operation, const member *request,
                reply_reader *use, idmint_status harmless)
{
    char *json = json_of(request);
    if (!json)
        return report_failure("out of memory");
    idmint_exchange exchange = IDMINT_EXCHANGE();
    idmint_error error;
    idmint_status called = idmint_call(handle, operation, json, &exchange, &error);
    free(json);
    if (called != IDMINT_OK)
        return called == harmless ? EXIT_DONE : report_error(&error);
    int status = use ? use(exchange.reply) : EXIT_DONE;
    idmint_exchange_clear(&exchange);
    return status;
}

int call_table(idmint_handle *handle, const char *operation, const member *request,
               reply_reader *use)
{
    return call(handle, operation, request, use, IDMINT_OK);
}

int open_handle(idmint_handle **out, idmint_handle *parent, const char *operation,
                const member *request)
{
    *out = idmint_handle_new(parent);
    return *out ? call_table(*out, operation, request, NULL) : report_failure("out of memory");
}

static idmint_handle *store;

static int open_store_handle(void)
{
    uint64_t limit = 0;
    int status = read_time_limit(&limit);
    return status != EXIT_DONE
               ? status
               : open_handle(&store, NULL, "store.open",
                             REQUEST({"location", .text = store_text},
                                     {"time_limit_ms", .text = printed("%" PRIu64, limit).text}));
}

static int release_store_handle(int status)
{
    idmint_handle_release(store);
    store = NULL;
    return status;
}

int call_store(const char *operation, const member *request, reply_reader *use)
{
    int status = open_store_handle();
    return release_store_handle(status == EXIT_DONE ? call_table(store, operation, request, use)
                                                    : status);
}

int open_pool_handle(idmint_handle **out, const char *name)
{
    *out = NULL;
    int status = open_store_handle();
    if (status == EXIT_DONE)
        status = open_handle(out, store, "pool.open", REQUEST({"name", .text = name}));
    return release_store_handle(status);
}

int call_pool(const char *name, const char *operation, const member *request, reply_reader *use)
{
    idmint_handle *pool;
    int status = open_pool_handle(&pool, name);
    if (status == EXIT_DONE)
        status = call_table(pool, operation, request, use);
    idmint_handle_release(pool);
    return status;
}

static reply_reader *visitor;

static int visit_listed_pools(char *reply)
{
    int worst = EXIT_DONE;
    short_text name;
    for (const char *at = member_in(reply, "names") + 1; take_text(&at, &name);) {
        /* It may have been dropped since it was listed. */
        idmint_handle *pool = idmint_handle_new(store);
        int status = pool ? call(pool, "pool.open", REQUEST({"name", .text = name.text}), NULL,
                                 IDMINT_NOT_FOUND)
                          : report_failure("out of memory");
        if (idmint_handle_object(pool, IDMINT_KIND_POOL))
            status = call(pool, "pool.status", REQUEST({"own_counts", "true", true}), visitor,
                          IDMINT_NOT_FOUND);
        idmint_handle_release(pool);
        if (status != EXIT_DONE && (worst == EXIT_DONE || status < worst))
            worst = status;
    }
    return worst;
}

int visit_pools(reply_reader *use)
{
    visitor = use;
    return call_store("pool.list", NULL, visit_listed_pools);
}
