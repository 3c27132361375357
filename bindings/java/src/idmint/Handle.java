package idmint;

import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** One reference to an idmint_handle, which a later one releases once this is collected. */
final class Handle {
    // The typed calls, in the order of jni.c.
    static final int NEW_ID = 0;
    static final int HIDE = 1;
    static final int WRITE = 2;
    static final int NORMALIZE = 3;
    static final int REVEAL = 4;
    static final int READ = 5;
    static final int VALUE_AT = 6;
    static final int INDEX_OF = 7;

    /** Not a Cleaner, whose thread would keep the class loader alive for as long as a static field holds a handle. */
    private static final ReferenceQueue<Handle> COLLECTED = new ReferenceQueue<>();
    private static final Map<Reference<?>, Long> ADDRESSES = new ConcurrentHashMap<>();
    private static final Executor RELEASER = newWorker();
    private static final int ID_ROOM = 72;
    /** Where C writes a thread's IDs, and after that its own address. A class of ours would keep its loader alive. */
    private static final ThreadLocal<ByteBuffer> ROOM = ThreadLocal.withInitial(() -> {
        ByteBuffer room = ByteBuffer.allocateDirect(ID_ROOM + Long.BYTES);
        return room.putLong(ID_ROOM, addressOf(room));
    });
    /** Java 17 has neither this class nor Thread.isVirtual(). */
    private static final Class<?> VIRTUAL_THREAD = Class.forName(Thread.class.getModule(), "java.lang.VirtualThread");

    private final long address;
    /** Where virtual threads wait for a store. Null if calls never wait for one. */
    private final Executor worker;
    /** About the size of a format's tables. The collector cannot see those, and would let them pile up. */
    private final byte[] ballast;
    private volatile Consumer<Pool.Low> onLow;

    /** For the operations that need no handle. */
    Handle() {
        Library.load();
        address = 0;
        worker = null;
        ballast = null;
    }

    Handle(Handle parent, boolean waits) {
        Library.load();
        for (Reference<?> gone = COLLECTED.poll(); gone != null; gone = COLLECTED.poll()) {
            long unused = ADDRESSES.remove(gone);
            RELEASER.execute(() -> release(unused));
        }
        address = create(parent == null ? 0 : parent.address);
        Reference.reachabilityFence(parent);
        ADDRESSES.put(new PhantomReference<>(this, COLLECTED), address);
        ballast = waits ? null : new byte[32 << 10];
        worker = waits ? newWorker() : null;
    }

    Map<?, ?> call(String operation, Object... members) {
        return call(new Exchange(), operation, members);
    }

    Map<?, ?> call(Exchange exchange, String operation, Object... members) {
        byte[] request = Json.request(members);
        return await(exchange, since -> call(address, bytes(operation), request, since, exchange));
    }

    String textOf(String operation, Object... members) {
        return (String) call(operation, members).get("text");
    }

    long draw() {
        long[] value = new long[1];
        return (tryDraw(address, value) ? value : draw(value))[0];
    }

    long[] draw(long[] values) {
        Exchange exchange = new Exchange();
        await(exchange, since -> draw(address, values, since, exchange));
        return values;
    }

    /** Native code pins a virtual thread to its carrier. So it queues for a platform thread, and parks. */
    private Map<?, ?> await(Exchange exchange, LongConsumer work) {
        if (worker == null || !isVirtual()) {
            work.accept(0);
        } else {
            long since = ticket();
            // A stream may wait for another call on this handle.
            Executor place = exchange.hasStream() ? task -> thread(task).start() : worker;
            CompletableFuture.runAsync(() -> work.accept(since), place).join();
        }
        return exchange.reply(this);
    }

    private static boolean isVirtual() {
        return Thread.currentThread().getClass() == VIRTUAL_THREAD;
    }

    private static Executor newWorker() {
        return new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), Handle::thread);
    }

    private static Thread thread(Runnable task) {
        Thread thread = new Thread(task, "idmint");
        thread.setDaemon(true);
        return thread;
    }

    void onLow(Consumer<Pool.Low> listener) {
        onLow = listener;
    }

    void noteLow(long left, Map<?, ?> drawn) {
        try {
            onLow.accept(new Pool.Low(left, (String) drawn.get("scope"), Json.as(LocalDate.class, drawn.get("date"))));
        } catch (RuntimeException failure) {
            Idmint.warn("the listener for a low pool failed", failure);
        }
    }

    @SuppressWarnings("deprecation") // that constructor suits ASCII, and is the quickest
    String text(int what, long number, String given, int room) {
        byte[] text = new byte[room];
        return new String(text, 0, 0, writeText(address, what, number, what == NORMALIZE ? bytes(given) : null, text));
    }

    @SuppressWarnings("deprecation") // as above
    String newId(int length) {
        // A program may have a million virtual threads, so they get no room of their own.
        if (isVirtual()) {
            return text(NEW_ID, 0, null, length);
        }
        ByteBuffer room = ROOM.get();
        newId(address, room.getLong(ID_ROOM));
        byte[] id = new byte[length];
        room.get(0, id);
        return new String(id, 0, 0, length);
    }

    long number(int what, String code) {
        return readNumber(address, what, bytes(code));
    }

    long[] permuted(int what, long[] items) {
        long[] results = items.clone();
        permute(address, what, results);
        return results;
    }

    long[] fields(String id) {
        long[] fields = new long[7];
        parse(address, bytes(id), fields);
        return fields;
    }

    List<String> ids(Instant time, int count, int length) {
        String[] ids = new String[Options.requireCount(count)];
        byte[] all = new byte[Math.multiplyExact(count, length)];
        newMany(address, time == null ? 0 : time.getEpochSecond(), time == null ? -1 : time.getNano(), count, all);
        Arrays.setAll(ids, i -> new String(all, i * length, length, StandardCharsets.ISO_8859_1));
        return List.of(ids);
    }

    private static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** The C library calls this. */
    private void fail(int status, byte[] message) {
        throw new IdmintException(status, new String(message, StandardCharsets.UTF_8));
    }

    private native long create(long parent);
    private static native void release(long handle);
    private static native long ticket();
    private native int writeText(long handle, int what, long number, byte[] given, byte[] out);
    private static native long addressOf(ByteBuffer direct);
    private native void newId(long handle, long out);
    private native long readNumber(long handle, int what, byte[] given);
    private native void permute(long handle, int what, long[] items);
    private native void parse(long handle, byte[] id, long[] fields);
    private native void newMany(long handle, long seconds, int nanoseconds, int count, byte[] out);
    private native boolean tryDraw(long handle, long[] out);
    private native void call(long handle, byte[] operation, byte[] request, long ticket, Exchange exchange);
    private native void draw(long handle, long[] out, long ticket, Exchange exchange);
}
