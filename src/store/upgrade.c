#include "base/sized.h"
#include "store/store.h"

idmint_status idmint_store_upgrade(idmint_store *store, bool dry_run, idmint_upgrade_report *report,
                                   idmint_error *error)
{
    store_connection *connection;
    idmint_status status = sized_validate(report, error);
    if (status == IDMINT_OK)
        status = store_enter(store, &connection, error);
    if (status != IDMINT_OK)
        return status;
    idmint_upgrade_report found = IDMINT_UPGRADE_REPORT;
    if (connection->operations->upgrade)
        status = connection->operations->upgrade(connection, dry_run, &found, error);
    store_leave(store);
    if (status == IDMINT_OK && report)
        sized_write(report, &found, sizeof found);
    return status;
}
