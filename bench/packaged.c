/* The library that goes inside the language packages, against the system build. */
#include "support/measure.h"

#include <dlfcn.h>
#include <stdio.h>

enum { ROUNDS = 301 };

typedef struct {
    __typeof__(idmint_new) *make;
    idmint_generator *generator;
} subject;

static void make_ids(void *context, size_t count)
{
    const subject *tested = context;
    char id[IDMINT_ID_SIZE];
    for (size_t i = 0; i < count; i++) {
        idmint_status status = tested->make(tested->generator, id, sizeof id, &bench_error);
        if (status != IDMINT_OK)
            require(status);
    }
}

int main(int argc, char **argv)
{
    bench_start(argc, argv, "The packaged library");
    run_program(
        (const char *[]){"scripts/build-native", "linux-x64", "build/native", "dotnet", NULL});
    void *library = dlopen("build/native/libidmint.so", RTLD_NOW);
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    __typeof__(idmint_generator_open) *open_packaged = dlsym(library, "idmint_generator_open");
    subject packaged = {dlsym(library, "idmint_new"), NULL}, installed = {idmint_new, NULL};
    require(open_packaged(&packaged.generator, NULL, &bench_error));
    require(idmint_generator_open(&installed.generator, NULL, &bench_error));
    report_at_most((work){"one ID, packaged", make_ids, &packaged, 100000},
                   (work){"the system build", make_ids, &installed, 100000}, ROUNDS, 1.1);
    return 0;
}
