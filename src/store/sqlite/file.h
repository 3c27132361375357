/* A store in an SQLite file of which the library has the use. */
#ifndef IDMINT_STORE_SQLITE_FILE_H
#define IDMINT_STORE_SQLITE_FILE_H

#include "os/os.h"
#include "store/store.h"

/* SQLite takes 512 bytes, which must hold the name of the journal too. */
enum { LONGEST_STORE_PATH = 504 };

/* The location is an absolute path. The file is created by the first pool or claim. */
store_connect sqlite_file_connect;

/* A new store with no file, which ends when it is closed. */
idmint_status sqlite_memory_open(idmint_store **out, idmint_error *error);

/* For the default store in $IDMINT_STATE. It makes no pool that the user's other default has. */
store_connect sqlite_state_connect;
/* Where the default store is without $IDMINT_STATE. */
idmint_status own_store_directory(char out[OS_PATH_SIZE], idmint_error *error);
idmint_status default_store_path(const char *directory, char out[LONGEST_STORE_PATH + 1],
                                 idmint_error *error);

#endif
