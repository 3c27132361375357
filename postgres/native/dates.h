/* PostgreSQL's dates as the library's, and back. */
#ifndef IDMINT_POSTGRES_DATES_H
#define IDMINT_POSTGRES_DATES_H

#include "extension.h"

/* 0 for NULL. Raises an error for a year that a code cannot print. */
idmint_date date_argument(FunctionCallInfo fcinfo, int position);

/* The date in UTC at which the transaction began, so that a code agrees with now(). */
idmint_date transaction_date(void);

Datum date_datum(idmint_date date);

#endif
