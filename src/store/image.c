#include "os/os.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

int scope_order(const scope_image *one, const scope_image *other)
{
    int order = strcmp(one->text, other->text);
    return order ? order : (one->period > other->period) - (one->period < other->period);
}

void contents_free(pool_contents *contents)
{
    free(contents->excluded.items);
    free(contents->outside.items);
    runs_free(&contents->fresh.waiting);
    runs_free(&contents->returned);
    runs_free(&contents->deferred);
    runs_free(&contents->released);
    *contents = (pool_contents){0};
}

void image_free(pool_image *image)
{
    contents_free(&image->contents);
    for (size_t i = 0; i < image->scopes.count; i++) {
        free(image->scopes.items[i].text);
        contents_free(&image->scopes.items[i].contents);
    }
    free(image->scopes.items);
    free(image->moves.items);
    os_wipe(image, sizeof *image);
}
