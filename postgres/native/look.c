#include "look.h"

#include <access/genam.h>
#include <access/relation.h>
#include <catalog/index.h>
#include <catalog/pg_am_d.h>
#include <catalog/pg_index.h>
#include <catalog/pg_inherits.h>
#include <catalog/pg_type_d.h>
#include <storage/bufmgr.h>
#include <utils/builtins.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
#include <utils/snapmgr.h>

struct looked_index {
    Oid id;
    int value_place, scope_place; /* among the index's columns; the second is -1 for no scope */
};

/* The store names the indexes, and its owner must learn nothing about other columns. */
static bool has_draw(Relation table, AttrNumber column)
{
    const TupleConstr *constraints = RelationGetDescr(table)->constr;
    for (int i = 0; constraints && i < constraints->num_defval; i++) {
        const char *at = constraints->defval[i].adbin;
        while (constraints->defval[i].adnum == column && (at = strstr(at, ":funcid "))) {
            at += strlen(":funcid ");
            const char *name = get_func_name(atooid(at));
            if (name && strncmp(name, "idmint_draw", strlen("idmint_draw")) == 0)
                return true;
        }
    }
    return false;
}

/* The columns of a trigger that calls idmint_fill are the one that it fills, and then its scope's.
 */
static bool find_places(Relation table, Relation index, looked_index *out)
{
    const int16 *columns = index->rd_index->indkey.values;
    *out = (looked_index){.scope_place = -1};
    for (int i = 0; table->trigdesc && i < table->trigdesc->numtriggers; i++) {
        const Trigger *trigger = &table->trigdesc->triggers[i];
        const char *name = get_func_name(trigger->tgfoid);
        if (!name || strcmp(name, "idmint_fill") != 0 || trigger->tgnargs < 3 || !trigger->tgnattr)
            continue;
        bool is_scoped = *trigger->tgargs[2] && trigger->tgnattr > 1;
        int place = columns[0] != trigger->tgattr[0];
        if (is_scoped ? index->rd_index->indnkeyatts > 1 && columns[place] == trigger->tgattr[0] &&
                            columns[!place] == trigger->tgattr[1]
                      : place == 0) {
            *out = (looked_index){.value_place = place, .scope_place = is_scoped ? !place : -1};
            return true;
        }
    }
    return has_draw(table, columns[0]);
}

/* The table first, as everyone locks them. */
static Relation open_index(Oid index_id, Relation *table)
{
    *table = try_relation_open(IndexGetRelation(index_id, true), AccessShareLock);
    Relation index = *table ? try_relation_open(index_id, AccessShareLock) : NULL;
    if (*table && !index)
        relation_close(*table, NoLock);
    return index;
}

bool add_index(List **indexes, Oid index_id)
{
    Relation table, index = open_index(index_id, &table);
    if (!index)
        return false;
    bool is_valid = index->rd_index->indisvalid;
    looked_index found;
    List *parts = NIL;
    if (is_valid && index->rd_rel->relam == BTREE_AM_OID && find_places(table, index, &found))
        parts = index->rd_rel->relkind == RELKIND_INDEX
                    ? list_make1_oid(index_id)
                    : find_all_inheritors(index_id, NoLock, NULL);
    for (int i = 0; i < list_length(parts); i++) {
        found.id = list_nth_oid(parts, i);
        *indexes = lappend(*indexes, memcpy(palloc(sizeof found), &found, sizeof found));
    }
    relation_close(index, NoLock);
    relation_close(table, NoLock);
    return is_valid;
}

/* Gives the type of the key, or none if the column cannot hold the value. */
static Oid key_for(Oid column_type, int64 number, const char *code, Datum *key)
{
    if (column_type == TEXTOID || column_type == BPCHAROID) {
        *key = CStringGetTextDatum(code ? code : psprintf(INT64_FORMAT, number));
        return column_type;
    }
    if (code && code[strspn(code, "0123456789")])
        return InvalidOid;
    if (column_type == NUMERICOID) {
        *key = DirectFunctionCall3(numeric_in,
                                   CStringGetDatum(code ? code : psprintf(INT64_FORMAT, number)),
                                   ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
        return column_type;
    }
    *key = Int64GetDatum(code ? strtoll(code, NULL, 10) : number);
    return INT8OID;
}

static bool is_uuid(const char *text)
{
    int length = 0;
    return sscanf(text, "%*8[0-9a-f]-%*4[0-9a-f]-%*4[0-9a-f]-%*4[0-9a-f]-%*12[0-9a-f]%n",
                  &length) == 0 &&
           length == 36 && !text[length];
}

static Oid scope_key_for(Oid column_type, const text *scope, Datum *key)
{
    char *written = text_to_cstring(scope), *end;
    if (column_type == UUIDOID && is_uuid(written)) {
        *key = DirectFunctionCall1(uuid_in, CStringGetDatum(written));
        return column_type;
    }
    *key =
        column_type == TEXTOID ? PointerGetDatum(scope) : Int64GetDatum(strtoll(written, &end, 10));
    return column_type == TEXTOID ? TEXTOID : *end ? InvalidOid : INT8OID;
}

/* Gives false if the column cannot be compared with that type. */
static bool set_key(ScanKeyData *keys, Relation index, int place, Oid type, Datum value)
{
    Oid equals = get_opfamily_member(index->rd_opfamily[place], index->rd_opcintype[place], type,
                                     BTEqualStrategyNumber);
    if (OidIsValid(equals))
        ScanKeyEntryInitialize(&keys[place], 0, index->rd_index->indkey.values[place],
                               BTEqualStrategyNumber, type, index->rd_indcollation[place],
                               get_opcode(equals), value);
    return OidIsValid(equals);
}

bool is_in_index(const looked_index *looked, int64 number, const char *code, const text *scope)
{
    Relation table, index = open_index(looked->id, &table);
    if (!index)
        return false;
    ScanKeyData keys[2];
    Datum value = 0;
    Oid type = key_for(index->rd_opcintype[looked->value_place], number, code, &value);
    bool can_hold = set_key(keys, index, looked->value_place, type, value), found = false;
    if (can_hold && looked->scope_place >= 0) {
        type = scope ? scope_key_for(index->rd_opcintype[looked->scope_place], scope, &value)
                     : InvalidOid;
        can_hold = set_key(keys, index, looked->scope_place, type, value);
    }
    /* ALTER TABLE builds a new index only after it has filled the column. */
    if (can_hold && index->rd_rel->relkind == RELKIND_INDEX &&
        (index->rd_createSubid == InvalidSubTransactionId ||
         RelationGetNumberOfBlocks(index) > 0)) {
        SnapshotData also_uncommitted;
        InitDirtySnapshot(also_uncommitted);
        SysScanDesc scan = systable_beginscan_ordered(table, index, &also_uncommitted,
                                                      1 + (looked->scope_place >= 0), keys);
        found = systable_getnext_ordered(scan, ForwardScanDirection);
        systable_endscan_ordered(scan);
    }
    relation_close(index, NoLock);
    relation_close(table, NoLock);
    return found;
}
