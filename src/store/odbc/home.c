/* Where the tables live, from the three signals that are read together with a head. */
#include "store/odbc/odbc.h"

#include "base/minmax.h"

#include <string.h>

/* In milliseconds from the start of the second in which a table was made. The first leaves room for
 * a file system's coarse clock. */
enum { SECOND_IS_OVER = 1020, DUMP_IS_LOADED = 2000 };

int64_t home_note(odbc_store *store, char *const signals[SIGNAL_COUNT], const stored_head *head)
{
    store_home recorded = ledger_recorded_home(head), *home = &store->swap.ledger.home;
    const char *server = signals[SIGNAL_SERVER], *birth = signals[SIGNAL_BIRTH];
    *home = (store_home){store->link.cluster, 0};
    if (!home->place && *server)
        home->place = ledger_place(ledger_place(0, server, strlen(server)), birth, strlen(birth));
    bool has_moved = home->place && recorded.place && home->place != recorded.place;
    int64_t born, now;
    if (!cell_as_integer(birth, &born) || born < 0 || born > INT64_MAX / 1000)
        return 0;
    /* A cluster's members each made the tables at a time of their own, so only one that is later
     * than any on record is news. */
    home->age = (uint64_t)(INT64_MAX - born);
    if (!has_moved && recorded.age)
        home->age = smaller(home->age, recorded.age);
    has_moved |= home->age < recorded.age;
    if (!cell_as_integer(signals[SIGNAL_CLOCK], &now) || now < born * 1000)
        return 0;
    /* Tables that replace these within the same second would look the same. And a dump brings the
     * heads before the pages, so it would undo half of a change that was made in between. */
    return (has_moved ? DUMP_IS_LOADED : SECOND_IS_OVER) - (now - born * 1000);
}
