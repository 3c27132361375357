#include "handle.h"

idmint_status handle_close(handle *self, idmint_error *error)
{
    idmint_status status = IDMINT_OK;
    switch (self->kind) {
    case HANDLE_EMPTY:
        break;
    case HANDLE_LAYOUT:
        idmint_layout_close(self->layout);
        break;
    case HANDLE_GENERATOR:
        idmint_generator_close(self->generator);
        break;
    case HANDLE_PERMUTATION:
        idmint_permutation_close(self->permutation);
        break;
    case HANDLE_CODE_FORMAT:
        idmint_code_format_close(self->format);
        break;
    case HANDLE_HIDER:
        idmint_hider_close(self->hider);
        break;
    case HANDLE_STORE:
        idmint_store_close(self->store);
        fields_free(&self->store_options);
        break;
    case HANDLE_POOL:
        status = idmint_pool_close(self->pool, error);
        break;
    }
    self->kind = HANDLE_EMPTY;
    return status;
}

idmint_status handle_connect(handle *self, idmint_error *error)
{
    if (self->kind != HANDLE_STORE || self->store)
        return IDMINT_OK;
    const fields *in = &self->store_options;
    idmint_store_options options =
        IDMINT_STORE_OPTIONS(.location = get_text(in, "location"),
                             .time_limit_milliseconds = get_unsigned(in, "timeLimitMs"));
    return idmint_store_open(&self->store, &options, error);
}

void handle_link(handle *self, handle **list)
{
    self->next = *list;
    self->link = list;
    if (self->next)
        self->next->link = &self->next;
    *list = self;
}

void handle_unlink(handle *self)
{
    if (!self->link)
        return;
    *self->link = self->next;
    if (self->next)
        self->next->link = self->link;
    self->link = NULL;
}
