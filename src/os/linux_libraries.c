/* Where this library is, and what else the process has loaded or opened. */
#include "os/posix.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Empty if the library is inside the program. */
static char library_path[OS_PATH_SIZE];

static bool holds_address(const struct dl_phdr_info *object, uintptr_t address)
{
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        if (part->p_type == PT_LOAD &&
            address - (object->dlpi_addr + part->p_vaddr) < part->p_memsz)
            return true;
    }
    return false;
}

/* The program itself always comes first. */
static int note_own_path(struct dl_phdr_info *object, size_t size, void *seen)
{
    (void)size;
    bool is_program = (*(size_t *)seen)++ == 0;
    if (!holds_address(object, (uintptr_t)library_path))
        return 0;
    if (!is_program && (object->dlpi_name[0] == '/' || !realpath(object->dlpi_name, library_path)))
        snprintf(library_path, sizeof library_path, "%s", object->dlpi_name);
    return 1;
}

/* At load time, because the loader's name for the library may be relative to this directory. */
__attribute__((constructor)) static void remember_library_path(void)
{
    dl_iterate_phdr(note_own_path, &(size_t){0});
}

#ifdef IDMINT_PACKAGED
#define FROM_PROGRAM ""
#else
#define FROM_PROGRAM "/../lib"
#endif

/* Beside the shared library, or for a program that has the library inside, at FROM_PROGRAM. */
os_cause os_module_directory(char out[OS_PATH_SIZE])
{
    char resolved[OS_PATH_SIZE];
    if (!realpath(library_path[0] ? library_path : "/proc/self/exe", resolved))
        return cause_unless(false);
    snprintf(out, OS_PATH_SIZE, "%s%s/idmint", dirname(resolved),
             library_path[0] ? "" : FROM_PROGRAM);
    return OS_OK;
}

/* A sanitizer would object to the gaps that it leaves between constants. */
__attribute__((no_sanitize("address", "thread"))) static bool
holds_text(const volatile char *bytes, size_t size, const char *text)
{
    size_t length = strlen(text);
    for (size_t start = 0; start + length <= size; start++) {
        size_t same = 0;
        while (same < length && bytes[start + same] == text[same])
            same++;
        if (same == length)
            return true;
    }
    return false;
}

typedef struct {
    const char *text, *name;
    uintptr_t own;
    size_t objects_seen;
    bool own_is_in_program;
} copy_search;

static int find_copy(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    copy_search *search = context;
    bool is_program = search->objects_seen++ == 0;
    if (holds_address(object, search->own)) {
        search->own_is_in_program = is_program;
        return 0;
    }
    if (search->own_is_in_program && strstr(object->dlpi_name, search->name))
        return 0;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &object->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers */
        const char *bytes = (const char *)(object->dlpi_addr + part->p_vaddr);
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R &&
            holds_text(bytes, part->p_filesz, search->text))
            return 1;
    }
    return 0;
}

static int count_changes(struct dl_phdr_info *object, size_t size, void *changes)
{
    (void)size;
    *(uint64_t *)changes = object->dlpi_adds + object->dlpi_subs + 1;
    return 1;
}

bool os_has_other_copy(const char *text, void (*own)(void), const char *name)
{
    /* The search reads every library, so its answer is kept until one is loaded or unloaded. */
    static _Atomic uint64_t changes_and_answer;
    uint64_t changes = 0, known = changes_and_answer;
    dl_iterate_phdr(count_changes, &changes);
    if (known / 2 == changes)
        return known % 2;
    bool found = dl_iterate_phdr(find_copy,
                                 &(copy_search){.text = text, .name = name, .own = (uintptr_t)own});
    changes_and_answer = changes * 2 + found;
    return found;
}
