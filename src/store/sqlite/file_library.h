/* SQLite's functions, which the packaged library loads and the others link. */
#ifndef IDMINT_STORE_SQLITE_FILE_LIBRARY_H
#define IDMINT_STORE_SQLITE_FILE_LIBRARY_H

#include <idmint.h>
#include <sqlite3.h>

/* It must have succeeded before any of SQLite's functions is called. */
idmint_status load_sqlite(idmint_error *error);

#ifdef IDMINT_PACKAGED

/* A function that is missing from either list fails to link. */
// clang-format off
#define EACH_SQLITE_FUNCTION(X)                                                                    \
    X(bind_blob64) X(bind_int64) X(bind_parameter_count) X(bind_text) X(blob_bytes) X(blob_close)  \
    X(blob_open) X(blob_read) X(blob_write) X(busy_handler) X(close) X(column_blob)                \
    X(column_bytes) X(column_int64) X(column_text) X(column_type) X(db_filename) X(errmsg)         \
    X(errstr) X(exec) X(extended_errcode) X(file_control) X(finalize) X(open_v2) X(prepare_v2)     \
    X(step) X(system_errno) X(vfs_find)
// clang-format on

#define POINTER_TO(name) __typeof__(sqlite3_##name) *(name);
typedef struct {
    EACH_SQLITE_FUNCTION(POINTER_TO)
} sqlite_functions;
#undef POINTER_TO

extern sqlite_functions loaded_sqlite;

#endif
#if defined(IDMINT_PACKAGED) && !defined(LINKED_SQLITE)

#define sqlite3_bind_blob64 loaded_sqlite.bind_blob64
#define sqlite3_bind_int64 loaded_sqlite.bind_int64
#define sqlite3_bind_parameter_count loaded_sqlite.bind_parameter_count
#define sqlite3_bind_text loaded_sqlite.bind_text
#define sqlite3_blob_bytes loaded_sqlite.blob_bytes
#define sqlite3_blob_close loaded_sqlite.blob_close
#define sqlite3_blob_open loaded_sqlite.blob_open
#define sqlite3_blob_read loaded_sqlite.blob_read
#define sqlite3_blob_write loaded_sqlite.blob_write
#define sqlite3_busy_handler loaded_sqlite.busy_handler
#define sqlite3_close loaded_sqlite.close
#define sqlite3_column_blob loaded_sqlite.column_blob
#define sqlite3_column_bytes loaded_sqlite.column_bytes
#define sqlite3_column_int64 loaded_sqlite.column_int64
#define sqlite3_column_text loaded_sqlite.column_text
#define sqlite3_column_type loaded_sqlite.column_type
#define sqlite3_db_filename loaded_sqlite.db_filename
#define sqlite3_errmsg loaded_sqlite.errmsg
#define sqlite3_errstr loaded_sqlite.errstr
#define sqlite3_exec loaded_sqlite.exec
#define sqlite3_extended_errcode loaded_sqlite.extended_errcode
#define sqlite3_file_control loaded_sqlite.file_control
#define sqlite3_finalize loaded_sqlite.finalize
#define sqlite3_open_v2 loaded_sqlite.open_v2
#define sqlite3_prepare_v2 loaded_sqlite.prepare_v2
#define sqlite3_step loaded_sqlite.step
#define sqlite3_system_errno loaded_sqlite.system_errno
#define sqlite3_vfs_find loaded_sqlite.vfs_find

#endif
#endif
