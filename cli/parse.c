#include "lists/ids.h"
#include "support/arguments.h"
#include "support/output.h"

#include <stdio.h>
#include <string.h>

static int as_json;

typedef struct {
    const char *text;
    int width;
} field;

typedef struct {
    char id[IDMINT_ID_SIZE], time[IDMINT_INSTANT_SIZE];
    field host, reserved, random, tail;
    bool has_era; /* which then stands in the reserved place */
    uint64_t era;
} parts;

static void print_json(const parts *id)
{
    output_json(json_pack("{ss ss ss# ss# ss# ss# so}", "id", id->id, "time", id->time, "host",
                          id->host.text, id->host.width, "reserved", id->reserved.text,
                          id->reserved.width, "random", id->random.text, id->random.width, "tail",
                          id->tail.text, id->tail.width, "era",
                          id->has_era ? json_integer((json_int_t)id->era) : json_null()));
}

static void print_field(const char *name, field value)
{
    if (value.width > 0)
        printf(" %s=%.*s", name, value.width, value.text);
}

static void print_line(const parts *id)
{
    printf("%s %s", id->id, id->time);
    print_field("host", id->host);
    print_field(id->has_era ? "era" : "reserved", id->reserved);
    print_field("random", id->random);
    print_field("tail", id->tail);
    putchar('\n');
}

static idmint_status show(const idmint_layout *layout, const char *text, size_t length,
                          idmint_error *error)
{
    parts id;
    idmint_fields fields;
    idmint_status status = idmint_parse(layout, text, length, &fields, error);
    if (status == IDMINT_OK)
        status = idmint_format(layout, text, length, NULL, id.id, sizeof id.id, error);
    if (status == IDMINT_OK)
        status = idmint_instant_format(fields.time, id.time, sizeof id.time, error);
    if (status != IDMINT_OK)
        return status;

    idmint_layout_info info = IDMINT_LAYOUT_INFO;
    idmint_layout_describe(layout, &info);
    const char *tail = id.id + idmint_layout_length(layout) - info.has_check - info.tail_width;
    const char *random = tail - info.random_width;
    const char *host = id.id + strlen(info.prefix) + info.time_width;
    const char *reserved = host + info.host_width;
    id.host = (field){host, (int)info.host_width};
    id.reserved = (field){reserved, (int)(random - reserved)};
    id.random = (field){random, (int)info.random_width};
    id.tail = (field){tail, fields.is_short ? 0 : (int)info.tail_width};
    id.has_era = info.has_era;
    id.era = fields.era;
    (as_json ? print_json : print_line)(&id);
    return IDMINT_OK;
}

static int run(int count, char **arguments)
{
    idmint_layout *layout;
    int status = open_layout(&layout);
    if (status != EXIT_DONE)
        return status;
    status = for_each_id(layout, count, arguments, show);
    idmint_layout_close(layout);
    return status;
}

static const struct poptOption options[] = {
    FLAG_OPTION("json", &as_json, "print one JSON object a line"), MORE_OPTIONS(layout_options),
    MORE_OPTIONS(item_list_options), POPT_TABLEEND};

const command parse_command = {
    .name = "parse",
    .usage = "[--layout L] [--json] [ID...]",
    .summary = "Show the time, host and other fields of IDs",
    .details = "With no ID, reads a list from standard input. Case and delimiters do not\n"
               "matter. A bad ID is reported, the others still come out, and the exit status\n"
               "is 1. Times are in UTC.\n\n"
               "JSON keys: id, time, host, reserved (the reserved text or the era's character),\n"
               "random, tail, and era (how often the time field has wrapped; null without\n"
               "eras).\n",
    .examples = "  idmint parse D657-BHF6-ZI6E-Z3A2\n"
                "  idmint new -n 3 --layout spoken | idmint parse --layout spoken --json\n"
                "  idmint parse --file orders.csv --column order_id\n",
    .options = options,
    .most_arguments = ANY_NUMBER,
    .run = run,
};
