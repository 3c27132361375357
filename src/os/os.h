/* The library's only way to the operating system.
 *
 * A call that can fail returns its cause, or OS_OK. Paths are UTF-8. No call here acts on a request
 * to cancel the thread, except os_allow_cancelling.
 */
#ifndef IDMINT_OS_OS_H
#define IDMINT_OS_OS_H

#include <idmint.h>
#include <stdatomic.h>

/* ---- Causes ---- */

/* The system's own number for a failure. */
typedef int os_cause;
enum { OS_OK = 0 };

bool os_is_missing(os_cause cause);
/* A shortage or a fault that another process, or a later try, may not meet. */
bool os_is_transient(os_cause cause);
void os_describe(os_cause cause, char *out, size_t size);

/* ---- Clocks ---- */

#define MILLISECOND INT64_C(1000000) /* in nanoseconds */

void os_read_clock(idmint_instant *out);
/* The same clock, faster to read and up to some milliseconds behind. */
void os_read_coarse_clock(idmint_instant *out);
/* Its whole seconds, faster still. */
int64_t os_seconds(void);
int64_t os_monotonic_nanoseconds(void);
void os_sleep(int64_t nanoseconds);

/* ---- Secrets ---- */

os_cause os_entropy(void *out, size_t size);
/* Sets memory to zero, even if nothing reads it again. */
void os_wipe(void *memory, size_t size);

/* ---- The host, the machine and the boot ---- */

enum { OS_HOSTNAME_SIZE = 256, OS_MACHINE_ID_SIZE = 32, OS_UNKNOWN_BOOT = 0 };

os_cause os_hostname(char out[OS_HOSTNAME_SIZE]);
/* `size` is 0 on a machine that has none, as many containers do. */
os_cause os_machine_id(uint8_t out[OS_MACHINE_ID_SIZE], size_t *size);
/* A number that changes whenever the machine starts, or OS_UNKNOWN_BOOT. */
uint64_t os_boot_id(void);
uint64_t os_process_id(void);

/* ---- The processor ---- Each is false where the instruction set does not exist. */

bool os_has_avx2(void);
bool os_has_aesni(void);
bool os_has_vaes(void);

/* ---- Paths and the usual directories ---- */

enum { OS_PATH_SIZE = 4096 };

/* An environment variable, or NULL if it is unset or empty, or the program is set-user-ID. */
const char *os_environment(const char *name);

/* The first is the usual one. */
#ifdef _WIN32
#define OS_SEPARATORS "\\/"
#else
#define OS_SEPARATORS "/"
#endif

bool os_is_absolute(const char *path);
/* The length of the part of a path that names its directory: 0 for a bare name or a root. */
size_t os_parent_length(const char *path, size_t length);
/* A path that means the same after a change of directory. `out` is whole only if `length` fits. */
os_cause os_absolute_path(const char *path, char out[OS_PATH_SIZE], size_t *length);

/* The state directory that an installation shares among a machine's users. */
const char *os_machine_directory(void);
/* Whether it can be written, and was put there by someone whom this account trusts. */
os_cause os_probe_machine_directory(const char *path);

/* Where a user's own files go: `base`, which is NULL if there is none, and then `rest`. */
typedef struct {
    const char *base, *rest;
    const char *variables; /* of the environment that would choose the base, for messages */
} os_user_place;
os_user_place os_state_place(void);
os_user_place os_data_place(void);
/* Where earlier releases kept the data, if that was elsewhere. */
os_user_place os_former_data_place(void);

/* Where a user's state may go if os_state_place cannot be used, best first: in a home, or in a
 * folder that lies directly in a temporary directory. `out` is empty if a rank has no path. */
typedef enum { OS_IN_HOME, OS_IN_TEMPORARY } os_fallback_kind;
enum { OS_FALLBACK_RANKS = 3 };
os_cause os_fallback_directory(os_fallback_kind kind, int rank, char out[OS_PATH_SIZE]);
/* Whether it is a directory, and no link to one, that this user owns and no other can use. */
os_cause os_is_private_directory(const char *path, bool *out);

/* ---- Files ---- */

typedef intptr_t os_file;

typedef struct {
    uint64_t device, number;
} os_file_identity;

static inline bool os_same_file(os_file_identity one, os_file_identity other)
{
    return one.device == other.device && one.number == other.number;
}

typedef struct {
    os_file_identity identity;
    uint64_t size;
    int64_t modified; /* in seconds, from a start of the system's own */
    enum { OS_REGULAR_FILE, OS_DIRECTORY, OS_SPECIAL_FILE } kind;
} os_file_facts;

typedef enum { OS_READ, OS_READ_WRITE } os_access;

os_cause os_examine(const char *path, os_file_facts *out);
/* Whether this process may write to the file, or make files in the directory. */
os_cause os_probe_writable_file(const char *path);
os_cause os_probe_writable_directory(const char *path);

/* Others may write to the file's directory, so this neither follows a link nor waits on a pipe. */
os_cause os_open(const char *path, os_access access, os_file *out);
void os_close(os_file file);
/* Reads up to `size` bytes from the start of a file. */
os_cause os_read(os_file file, void *out, size_t size, size_t *got, os_file_facts *facts);
/* Writes over the start of a file. It is not synced. */
os_cause os_write(os_file file, const void *bytes, size_t size);
os_cause os_sync_file(os_file file);
/* Numbers that outlast a restart and a renaming, and that a copy of the file does not share. */
enum { OS_BIRTH_WORDS = 3 };
os_cause os_file_birth(os_file file, uint64_t out[OS_BIRTH_WORDS]);
/* The same without opening the file, since closing it would drop the locks of SQLite. */
os_cause os_path_birth(const char *path, uint64_t out[OS_BIRTH_WORDS]);

/* Makes an empty file, unless there is one. Only its owner can read it, or on Windows those whom
 * its directory admits. It is not synced. */
os_cause os_create_private(const char *path);
/* A file that is not there counts as removed. The removal is not synced. */
os_cause os_remove(const char *path);

/* A draft is a file that gets its name only once it is whole, on disk, and open to all who may use
 * its directory. Each draft must end in os_draft_publish or os_draft_discard. */
typedef struct {
    os_file file;
    const char *directory;
    char path[OS_PATH_SIZE];
} os_draft;

/* While a file that others may have mapped is replaced, its name can be missing for a moment. To
 * publish with OS_KEEP_EXISTING then waits for the replacement, and keeps it. */
typedef enum { OS_KEEP_EXISTING, OS_REPLACE_EXISTING, OS_REPLACE_MAPPED } os_publishing;

os_cause os_draft_start(os_draft *draft, const char *directory);
/* After OS_OK, `path` outlasts a power cut. */
os_cause os_draft_publish(os_draft *draft, const char *path, const void *contents, size_t size,
                          os_publishing mode);
void os_draft_discard(os_draft *draft);

/* ---- Directories ---- */

/* Makes a directory that is private to the user, unless there is one. It is not synced. */
os_cause os_make_directory(const char *path);
/* Makes the entries of a directory outlast a power cut. */
os_cause os_sync_directory(const char *path);

/* Does so for the directory of a file, where a plain fsync of it is not enough: Windows has none,
 * and macOS leaves the change in the drive's cache. On Linux this does nothing. */
os_cause os_settle_directory_of(const char *file);

/* Calls `visit` with each name that the directory had at the start, until it returns false. */
os_cause os_list_directory(const char *path, bool (*visit)(void *context, const char *name),
                           void *context);

/* Held until it is unlocked or the process ends. Its thread cannot be cancelled meanwhile. */
typedef struct {
    os_file file;
    int cancelling;
} os_directory_lock;
os_cause os_lock_directory(const char *path, os_directory_lock *out);
void os_unlock_directory(const os_directory_lock *lock);

/* ---- Lock files ---- One holds numbered locks, which end when it is closed. Each opening of it
 * is a holder of its own, even within one process. */

/* The file gets the owner and the permissions of `model`. */
os_cause os_open_lock_file(const char *path, const char *model, bool create, os_file *out);
typedef enum { OS_LOCK_TAKEN, OS_LOCK_BUSY, OS_LOCK_FAILED } os_lock_result;
os_lock_result os_try_file_lock(os_file file, int number);
void os_drop_file_lock(os_file file, int number);

/* ---- Shared memory ---- */

/* The start of a file, which stays mapped after the file is closed. */
os_cause os_map(os_file file, size_t size, void **out);
/* Zeros, which forked children share with their parent. */
os_cause os_map_anonymous(size_t size, void **out);
void os_unmap(void *memory, size_t size);
/* Makes what was written to a mapped file outlast a power cut. Some systems must open it again. */
os_cause os_flush(void *memory, size_t size, const char *path);
/* False if a write would kill the process, as it does in a file that was cut short, or on a full
 * disk that copies on write. True where the system cannot tell. */
bool os_probe(void *memory, size_t size);

/* ---- Forks ----
 *
 * The generation is a number, never 0, that changes in a forked child and at os_new_generation.
 * Whatever must not exist in two processes, such as a block of values, notes the generation that it
 * belongs to and compares it before each use. This is right at any moment, so also in a program's
 * own fork handlers, whatever their order.
 */

/* A generation counts forks in its upper half, and os_new_generation in its lower half. */
#define ONE_FORK (UINT64_C(1) << 32)

uint64_t os_generation(void);
void os_new_generation(void);

extern _Atomic uint64_t os_settled_generation __attribute__((visibility("hidden")));

/* One load and no call. False means "ask os_generation": it is false for all during a fork. */
static inline bool os_surely_in_generation(uint64_t generation)
{
    return generation == atomic_load_explicit(&os_settled_generation, memory_order_relaxed);
}

/* A fork waits for the work between these two calls, for a library whose own state a child could
 * not use if it were caught half-way. Waiting can deadlock with a program's fork handler, so after
 * a second the work goes ahead. If the fork does catch it, os_hold_forks is false in the child from
 * then on, and needs no os_allow_forks. */
bool os_hold_forks(void);
void os_allow_forks(void);

/* ---- Threads ---- */

/* All zeros is an unlocked mutex, and one needs no cleaning up. */
typedef struct {
    _Alignas(16) unsigned char native[64];
    _Atomic uint64_t forks;
    _Atomic bool held;
    int cancelling;
} os_mutex;

/* A forked child can always take it. The result is false if another thread held it at the fork, and
 * may have left what it guards half changed. The holder cannot be cancelled. */
bool os_lock(os_mutex *mutex);
void os_unlock(os_mutex *mutex);

/* Runs on a thread that nobody joins and no signal goes to. The task must last until it starts. */
typedef struct {
    void (*run)(void *context);
    void *context;
} os_task;
os_cause os_start_task(os_task *task);

/* Ends the thread if it has been cancelled. Call it where the thread holds nothing. */
void os_allow_cancelling(void);

/* ---- Modules ---- */

/* The directory in which this library's modules are installed. */
os_cause os_module_directory(char out[OS_PATH_SIZE]);
/* Loads a module for good, and finds a symbol in it. After NULL, `problem` says why. */
const void *os_load_symbol(const char *path, const char *symbol, char *problem, size_t size);

/* ---- Second copies of a library ---- */

/* Whether the process has the file open. False where the system cannot tell, or need not.
 * It opens no file, since closing one would drop the process's locks on it. `examined` is how many
 * descriptors it went through. */
os_cause os_is_open_here(os_file_identity file, bool *out, size_t *examined);
/* Whether a program or library in the process holds `text` among its constants, other than the one
 * with the function `own`. A shared library whose name has `name` in it does not count if `own` is
 * in the program itself, whose functions then take the place of that library's. */
bool os_has_other_copy(const char *text, void (*own)(void), const char *name);

#endif
