/* Opens a generator of each layout that is named, and prints the replies. */
#include <idmint.h>
#include <stdio.h>

int main(int count, char **layouts)
{
    idmint_status status = IDMINT_OK;
    for (int i = 1; i < count && status == IDMINT_OK; i++) {
        char request[100];
        snprintf(request, sizeof request, "{\"layout\":\"%s\"}", layouts[i]);
        idmint_handle *generator = idmint_handle_new(NULL);
        idmint_exchange exchange = IDMINT_EXCHANGE();
        idmint_error error;
        status = idmint_call(generator, "generator.open", request, &exchange, &error);
        puts(status == IDMINT_OK ? exchange.reply : error.message);
        idmint_exchange_clear(&exchange);
        idmint_handle_release(generator);
    }
    return status != IDMINT_OK;
}
