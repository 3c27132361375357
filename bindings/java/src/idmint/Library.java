package idmint;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Unpacks the C library and loads it. Each class loader gets a new folder that only this user can enter. */
final class Library {
    private static final String PREFIX = "idmint-java-";
    private static final List<String> PARTS = List.of("java", "sqlite3", "postgres", "etcd", "odbc");
    private static final String SYSTEM = System.getProperty("os.name").toLowerCase(Locale.ROOT);
    private static final boolean IS_WINDOWS = SYSTEM.startsWith("windows");
    private static final boolean IS_MAC = SYSTEM.startsWith("mac");
    private static final String SUFFIX = IS_WINDOWS ? ".dll" : IS_MAC ? ".dylib" : ".so";
    private static boolean isLoaded;

    private Library() { }

    /** Not a static initializer, which would give its reason only to the first caller. */
    static synchronized void load() {
        if (isLoaded) {
            return;
        }
        // `mvn install` builds for one machine, and calls that "local".
        String target = has("local") ? "local" : target();
        if (!has(target)) {
            throw new IdmintException(IdmintException.Status.SYSTEM,
                    "this jar has no library for " + target + "; build one there, with `mvn install` in a clone", null);
        }
        File parent = new File(System.getProperty("idmint.tmpdir", System.getProperty("java.io.tmpdir")));
        try {
            if (IS_WINDOWS) {
                removeUnused(parent);
            }
            System.load(unpack(target, parent.toPath().toAbsolutePath()).resolve(name("java")).toString());
            isLoaded = true;
        } catch (IOException | UnsatisfiedLinkError failure) {
            throw new IdmintException(IdmintException.Status.SYSTEM, "cannot unpack idmint's library into " + parent
                    + " and run it from there (" + failure + "); start Java with -Didmint.tmpdir=FOLDER, naming a"
                    + " folder that can be written and is not mounted noexec", failure);
        }
    }

    /** The files stay until the exit, as a store's module is loaded only when such a store is opened. */
    private static Path unpack(String target, Path parent) throws IOException {
        Path folder = Files.createTempDirectory(parent, PREFIX);
        folder.toFile().deleteOnExit();
        for (String part : PARTS) {
            try (InputStream packed = Library.class.getResourceAsStream(resource(target, part))) {
                if (packed != null) {
                    folder.resolve(name(part)).toFile().deleteOnExit();
                    Files.copy(packed, folder.resolve(name(part)));
                }
            }
        }
        return folder;
    }

    /** Windows deletes no library that is in use. So a process cannot remove its own, nor this one harm another. */
    private static void removeUnused(File parent) {
        long anHourAgo = System.currentTimeMillis() - 3_600_000;
        File[] folders = parent.listFiles((in, name) -> name.startsWith(PREFIX));
        for (File folder : folders == null ? new File[0] : folders) {
            if (folder.lastModified() < anHourAgo && new File(folder, name("java")).delete()) {
                PARTS.forEach(part -> new File(folder, name(part)).delete());
                folder.delete();
            }
        }
    }

    private static boolean has(String target) {
        return Library.class.getResource(resource(target, "java")) != null;
    }

    private static String resource(String target, String part) {
        return "native/" + target + "/idmint/" + name(part);
    }

    private static String name(String part) {
        return "idmint-" + part + SUFFIX;
    }

    private static String target() {
        String processor = System.getProperty("os.arch").replaceAll("amd64|x86_64", "x64").replace("aarch64", "arm64");
        return (IS_WINDOWS ? "win" : IS_MAC ? "osx" : usesMusl() ? "linux-musl" : SYSTEM) + "-" + processor;
    }

    private static boolean usesMusl() {
        try {
            return Files.readString(Path.of("/proc/self/maps"), StandardCharsets.ISO_8859_1).contains("/ld-musl-");
        } catch (IOException noProc) {
            return false;
        }
    }
}
