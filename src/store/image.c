#include "os/os.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

void image_free(pool_image *image)
{
    free(image->excluded.items);
    free(image->outside.items);
    runs_free(&image->fresh.waiting);
    runs_free(&image->returned);
    runs_free(&image->deferred);
    runs_free(&image->released);
    os_wipe(image, sizeof *image);
}
