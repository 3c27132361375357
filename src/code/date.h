/* The dates that codes print. A period is the days that a format prints alike, and is named by the
 * date that reading one of its codes gives. */
#ifndef IDMINT_CODE_DATE_H
#define IDMINT_CODE_DATE_H

#include "text/label.h"

/* For tests: today is the date of this time, in the whole process, until NULL ends it. */
void code_set_today(const idmint_instant *time);

/* The periods before this one are over in every time zone. It is 0 for a format that has no year,
 * whose periods come again. */
idmint_date code_earliest_live_period(const idmint_code_format *format);

/* The period that a printed code shows. False if it cannot exist, or if two fields disagree. */
bool code_shown_period(const idmint_code_format *format, const char *code, idmint_date *out);

#endif
