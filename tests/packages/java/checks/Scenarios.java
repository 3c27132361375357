package checks;

import static checks.Expect.equal;
import static checks.Expect.fails;

import idmint.Idmint;
import idmint.IdmintException;
import idmint.IdmintException.Status;
import idmint.Pool;
import idmint.Store;
import java.io.File;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** The parts that check_java.py plays beside other processes. */
public final class Scenarios {
    private Scenarios() { }

    public static void main(String[] arguments) throws Exception {
        Scenarios.class.getMethod(arguments[0]).invoke(null);
    }

    /** It closes nothing, so the exit must give back its block. */
    public static void draw() {
        Pool pool = new Store("pools.db").openPool("shared", 100);
        StringBuilder drawn = new StringBuilder();
        for (int i = 0; i < 5001; i++) {
            drawn.append(Idmint.newId()).append(' ').append(pool.draw()).append(' ');
        }
        System.out.println(drawn);
    }

    /** Two more class loaders draw at once, while the JDBC driver's own SQLite writes to another file. */
    public static void drawInLoaders() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(2);
        try (Connection own = DriverManager.getConnection("jdbc:sqlite:app.db"); Statement sql = own.createStatement()) {
            sql.execute("CREATE TABLE orders (id)");
            List<Future<?>> copies = new ArrayList<>();
            for (int i = 0; i < 2; i++) {
                ClassLoader loader = newLoader();
                copies.add(threads.submit(() -> loader.loadClass("checks.Scenarios").getMethod("draw").invoke(null)));
            }
            draw();
            sql.execute("INSERT INTO orders VALUES (1)");
            for (Future<?> copy : copies) {
                copy.get();
            }
            fails(Status.REFUSED, "its own copy of SQLite", () -> new Store("app.db").createPool("p", 1, 2));
        } finally {
            threads.shutdown();
        }
    }

    private static ClassLoader newLoader() throws IOException {
        List<URL> path = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            path.add(new File(entry).toURI().toURL());
        }
        return new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    /** As when a server redeploys an application. Then a pool that was dropped unclosed gives back its block. */
    public static void collect() throws Exception {
        ClassLoader loader = newLoader();
        loader.loadClass("idmint.Idmint").getMethod("newId").invoke(null);
        WeakReference<ClassLoader> old = new WeakReference<>(loader);
        loader = null;
        try (Store store = new Store(":memory:")) {
            store.createPool("p", 1, 1_000_000);
            Pool dropped = store.openPool("p");
            long drawn = 0;
            for (; store.openPool("p").status().used() == drawn; drawn++) {
                dropped.draw();
            }
            dropped = null;
            for (int tries = 0; old.get() != null || store.openPool("p").status().used() != drawn; tries++) {
                equal(true, tries < 500);
                System.gc();
                Thread.sleep(20);
            }
        }
        equal(0, new ProcessBuilder("true").start().waitFor());
    }

    /** With one carrier, a virtual thread still runs while others wait for a store that the test has locked. */
    public static void waitInVirtualThreads() throws Exception {
        ExecutorService threads = (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        try (Store store = new Store("pools.db")) {
            Pool pool = store.openPool("shared");
            System.out.println("open");
            System.in.read();
            List<Future<Long>> draws = new ArrayList<>();
            for (int i = 0; i < 1000; i++) {
                draws.add(threads.submit(pool::draw));
            }
            threads.submit(() -> {
                Thread.sleep(100);
                return null;
            }).get();
            equal(false, draws.stream().anyMatch(Future::isDone));
            equal(true, Thread.getAllStackTraces().size() < 30);
            System.out.println("running");
            Set<Long> values = new HashSet<>();
            for (Future<Long> draw : draws) {
                values.add(draw.get());
            }
            threads.submit(() -> fails(Status.EXHAUSTED, "", () -> pool.drawMany(1_000_000))).get();
            equal(true, Idmint.newId().compareTo(threads.submit(Idmint::newId).get()) < 0);
            System.out.println(values.size());
        }
    }

    /** Shows the folder while it is there, or what each try says of it. */
    public static void unpack() throws IOException {
        for (int i = 0; i < 2; i++) {
            try {
                Idmint.newId();
                File[] folders = new File(System.getProperty("idmint.tmpdir")).listFiles();
                equal(1, folders.length);
                System.out.println(Files.getAttribute(Path.of(folders[0].getPath()), "unix:mode"));
            } catch (IdmintException failure) {
                System.out.println(failure.getMessage());
            }
        }
    }
}
