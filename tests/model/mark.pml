/* The mark and its two-word ceiling (src/id/state/mark.c, ceiling.c), under a clock that shows any time,
 * a kernel that writes the page out when it likes, and power cuts. A process that is killed is one
 * that takes no further step, which the interleavings cover.
 *
 * Each of these switches breaks the protocol in one way, and must lead to a repeat:
 *   ONE_WORD       slots are used below `wanted`, which may not be on disk yet
 *   LATE_READ      `synced` is raised to what `wanted` is after the sync
 *   BOOT_FIRST     the boot is recorded before the mark is raised to the ceiling
 */
#ifndef SLOTS
#define SLOTS 2 /* 4 takes minutes */
#endif
#define POWER_CUTS 2

typedef page { byte next, synced, wanted, boot };
page memory, disk;
byte this_boot = 1;
bool used[SLOTS];

inline raise(word, value) { d_step { word = (word < value -> value : word) } }

/* The file is smaller than a sector, so it reaches the disk whole. */
inline copy(to, from) {
    d_step { to.next = from.next; to.synced = from.synced; to.wanted = from.wanted; to.boot = from.boot }
}

inline enter_boot() {
    ceiling = memory.wanted;
    if
    :: memory.boot != this_boot ->
#ifdef BOOT_FIRST
        memory.boot = this_boot;
#endif
        raise(memory.next, ceiling);
        memory.boot = this_boot
    :: else
    fi
}

inline raise_ceiling() {
    if :: ceiling = start + 1 :: ceiling = start + 2 fi;
    raise(memory.wanted, ceiling);
    copy(disk, memory);
#ifdef LATE_READ
    ceiling = memory.wanted;
#endif
    raise(memory.synced, ceiling)
}

#ifdef ONE_WORD
#define USABLE memory.wanted
#else
#define USABLE memory.synced
#endif

inline make_id() {
    /* The clock's slot is any at all; the mark counts when it is higher. */
    atomic { seen = memory.next; start = seen; do :: start < SLOTS -> start++ :: break od };
    if
    :: start >= SLOTS
    :: start < SLOTS && start >= USABLE -> raise_ceiling()
    :: else ->
        atomic {
            if
            :: memory.next == seen -> memory.next = start + 1; assert(!used[start]); used[start] = true
            :: else
            fi
        }
    fi;
    d_step { seen = 0; start = 0; ceiling = 0 }
}

active [2] proctype generator() {
    byte started_in, seen, start, ceiling;
    do
    :: d_step { started_in = this_boot; seen = 0; start = 0; ceiling = 0 };
       { enter_boot(); do :: make_id() od } unless { started_in != this_boot }
    od
}

/* An ID with a long tail syncs nothing, and may use a slot again. It must do short IDs no harm. */
inline make_long_id() {
    d_step { memory.next < SLOTS -> memory.next++; memory.wanted = (memory.wanted < memory.next -> memory.next : memory.wanted) }
}

active proctype machine() {
    do
    :: make_long_id()
    :: copy(disk, memory)
    :: atomic { this_boot <= POWER_CUTS -> copy(memory, disk); this_boot++ }
    od
}
