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
    if (is_valid && index->rd_rel->relam == BTREE_AM_OID &&
        has_draw(table, index->rd_index->indkey.values[0]))
        *indexes = index->rd_rel->relkind == RELKIND_INDEX
                       ? lappend_oid(*indexes, index_id)
                       : list_concat(*indexes, find_all_inheritors(index_id, NoLock, NULL));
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

bool is_in_index(Oid index_id, int64 number, const char *code)
{
    Relation table, index = open_index(index_id, &table);
    if (!index)
        return false;
    Datum value = 0;
    Oid type = key_for(index->rd_opcintype[0], number, code, &value);
    Oid equals = get_opfamily_member(index->rd_opfamily[0], index->rd_opcintype[0], type,
                                     BTEqualStrategyNumber);
    bool found = false;
    /* ALTER TABLE builds a new index only after it has filled the column. */
    if (OidIsValid(equals) && index->rd_rel->relkind == RELKIND_INDEX &&
        (index->rd_createSubid == InvalidSubTransactionId ||
         RelationGetNumberOfBlocks(index) > 0)) {
        ScanKeyData key;
        ScanKeyEntryInitialize(&key, 0, index->rd_index->indkey.values[0], BTEqualStrategyNumber,
                               type, index->rd_indcollation[0], get_opcode(equals), value);
        SnapshotData also_uncommitted;
        InitDirtySnapshot(also_uncommitted);
        SysScanDesc scan = systable_beginscan_ordered(table, index, &also_uncommitted, 1, &key);
        found = systable_getnext_ordered(scan, ForwardScanDirection);
        systable_endscan_ordered(scan);
    }
    relation_close(index, NoLock);
    relation_close(table, NoLock);
    return found;
}
