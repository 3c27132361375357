/* The host field of this server's IDs. */
#ifndef IDMINT_POSTGRES_HOST_CODE_H
#define IDMINT_POSTGRES_HOST_CODE_H

#include "extension.h"

void define_host_code_setting(void);

/* What idmint.host_code gives the layout, or NULL. `name` is the layout's, for messages. */
const char *host_code_for(const idmint_layout *layout, const char *name);

/* What is hashed if there is no such code and no claim. */
const char *server_name(uint32 timeline);

#endif
