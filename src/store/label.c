#include "code/date.h"
#include "store/store.h"

#include <stdio.h>

pool_label label_of(const pool_reference *pool)
{
    const scope_key *scope = &pool->scope;
    pool_label label;
    snprintf(label.text, sizeof label.text, "%s%s%spool '%s'%s%s", *scope->text ? "scope '" : "",
             scope->text, *scope->text ? "' of " : "", pool->name, scope->period ? " for " : "",
             scope->period ? date_text(scope->period).text : "");
    /* A scope must not forge a line of a log, or steer a terminal with a C0 or C1 control. */
    for (unsigned char *one = (unsigned char *)label.text; *one; one++) {
        if (one[0] == 0xC2 && one[1] < 0xA0)
            one[0] = one[1] = '?';
        else if (*one < ' ' || *one == 0x7F)
            *one = '?';
    }
    return label;
}
