#include "host_code.h"

#include "id/state/host.h"
#include "layouts.h"

#include <access/genam.h>
#include <access/htup_details.h>
#include <access/table.h>
#include <catalog/pg_db_role_setting.h>
#include <catalog/pg_type.h>
#include <miscadmin.h>
#include <storage/fd.h>
#include <utils/array.h>
#include <utils/builtins.h>
#include <utils/guc.h>
#include <utils/rel.h>

#define SETTING "idmint.host_code"

static char *host_code;

/* Until the library is loaded, the server takes the setting for one that anybody may give. A value
 * in a client's connection options then replaces the administrator's, and loading the library
 * throws it out without bringing the other back. So that one is looked up where it was given. */
static bool was_displaced;

static size_t code_length(const char *text)
{
    size_t length = 0;
    while (isascii(text[length]) && isalnum((unsigned char)text[length]))
        length++;
    return length;
}

/* The value, if the text starts with the setting's name and `=`. A command line may have - for _.
 */
static const char *value_in(const char *text)
{
    bool is_ours = pg_strncasecmp(text, SETTING "=", sizeof SETTING) == 0 ||
                   pg_strncasecmp(text, "idmint.host-code=", sizeof SETTING) == 0;
    return is_ours ? pnstrdup(text + sizeof SETTING, code_length(text + sizeof SETTING)) : NULL;
}

static const char *value_among(Datum settings)
{
    Datum *each;
    int count;
    deconstruct_array(DatumGetArrayTypeP(settings), TEXTOID, -1, false, TYPALIGN_INT, &each, NULL,
                      &count);
    const char *value = NULL;
    for (int i = 0; i < count && !value; i++)
        value = value_in(TextDatumGetCString(each[i]));
    return value;
}

/* From ALTER ROLE or ALTER DATABASE. A role's setting outranks a database's. */
static const char *code_in_catalog(void)
{
    Relation catalog = table_open(DbRoleSettingRelationId, AccessShareLock);
    SysScanDesc scan = systable_beginscan(catalog, InvalidOid, false, NULL, 0, NULL);
    const char *code = NULL;
    int best_rank = -1;
    for (HeapTuple row; (row = systable_getnext(scan));) {
        Form_pg_db_role_setting scope = (Form_pg_db_role_setting)GETSTRUCT(row);
        if ((scope->setrole && scope->setrole != GetSessionUserId()) ||
            (scope->setdatabase && scope->setdatabase != MyDatabaseId))
            continue;
        int rank = 2 * OidIsValid(scope->setrole) + OidIsValid(scope->setdatabase);
        bool is_null;
        Datum settings = heap_getattr(row, Anum_pg_db_role_setting_setconfig,
                                      RelationGetDescr(catalog), &is_null);
        const char *value = is_null ? NULL : value_among(settings);
        if (value && rank > best_rank) {
            code = value;
            best_rank = rank;
        }
    }
    systable_endscan(scan);
    table_close(catalog, AccessShareLock);
    return code;
}

/* The server records its arguments in this file, each in quotes. */
static const char *code_on_command_line(void)
{
    FILE *file = AllocateFile("postmaster.opts", "r");
    if (!file)
        ereport(ERROR, errcode_for_file_access(),
                errmsg("could not open file \"postmaster.opts\": %m"));
    StringInfoData line;
    initStringInfo(&line);
    for (int byte; (byte = getc(file)) != EOF;)
        appendStringInfoChar(&line, (char)byte);
    FreeFile(file);
    const char *code = NULL;
    for (const char *at = line.data; *at; at++) {
        const char *value = value_in(at);
        code = value ? value : code;
    }
    return code;
}

static const char *code_in_files(void)
{
    ConfigVariable *first = NULL, *last = NULL;
    ParseConfigFile(ConfigFileName, true, NULL, 0, 0, ERROR, &first, &last);
    ParseConfigFile(PG_AUTOCONF_FILENAME, false, NULL, 0, 0, ERROR, &first, &last);
    const char *code = "";
    for (const ConfigVariable *each = first; each; each = each->next)
        if (each->name && pg_strcasecmp(each->name, SETTING) == 0)
            code = each->value;
    return code;
}

static const char *given_code(void)
{
    if (*host_code || !was_displaced)
        return host_code;
    const char *code = code_in_catalog();
    if (!code)
        code = code_on_command_line();
    return code ? code : code_in_files();
}

/* One setting serves layouts whose host fields differ in width, so it is padded as a number is. */
const char *host_code_for(const idmint_layout *layout, const char *name)
{
    idmint_layout_info info = IDMINT_LAYOUT_INFO;
    idmint_layout_describe(layout, &info);
    const char *code = given_code();
    if (!*code || info.host_width == 0)
        return NULL;
    const char *digits = code + strspn(code, "0");
    int padding = (int)info.host_width - (int)strlen(digits);
    if (padding < 0)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg(SETTING " is '%s', and the host field of layout '%s' holds %u characters",
                       code, name, info.host_width));
    /* The safe alphabet pads with 2, so two servers with the codes 7 and 27 would share one. */
    if (padding > 0 && *digits == info.alphabet[0])
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg(SETTING " is '%s', and the host field of layout '%s' is padded with %c, so "
                               "a shorter code must start with another character",
                       code, name, *digits));
    char *padded = psprintf("%*s%s", padding, "", digits);
    memset(padded, info.alphabet[0], (size_t)padding);
    return padded;
}

/* Those who share a code must share a mark. The marks belong to the data directory, and a copy of
 * that may have the same path, on a machine of the same name. */
const char *server_name(uint32 timeline)
{
    char machine[OS_HOSTNAME_SIZE];
    idmint_error error;
    require(this_hostname(machine, &error), &error);
    return timeline == 1 ? psprintf("%s:%s", machine, DataDir)
                         : psprintf("%s:%s:%u", machine, DataDir, timeline);
}

static bool check_host_code(char **value, void **extra, GucSource source)
{
    (void)extra, (void)source;
    size_t length = code_length(*value);
    GUC_check_errdetail("A host code is at most 12 letters and digits.");
    return length <= 12 && (*value)[length] == '\0';
}

static void assign_host_code(const char *value, void *extra)
{
    (void)value, (void)extra;
    close_generators();
}

void define_host_code_setting(void)
{
    bool was_given = GetConfigOption(SETTING, true, false) != NULL;
    DefineCustomStringVariable(
        SETTING, "Sets the host field of new IDs.",
        "When it is empty, the field is claimed, or comes from the host name and data directory.",
        &host_code, "", PGC_SUSET, 0, check_host_code, assign_host_code, NULL);
    was_displaced = was_given && !*host_code;
}
