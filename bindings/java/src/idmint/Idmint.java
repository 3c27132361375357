package idmint;

import java.util.HexFormat;

/** What needs no object of yours. Warnings go to the {@link System.Logger} named {@code idmint}. */
public final class Idmint {
    static volatile Generator shared;

    private Idmint() { }

    /** An ID of the default layout: 24 characters that sort by time. */
    public static String newId() {
        return generator().newId();
    }

    /** The generator behind {@link #newId}. */
    public static Generator generator() {
        Generator known = shared;
        return known != null ? known : openShared();
    }

    /** A fresh secret key of 16 bytes, for a {@link Hider}, a {@link Permutation} or a pool. */
    public static byte[] newKey() {
        return HexFormat.of().parseHex((String) new Handle().call("key.new").get("key"));
    }

    /** Call this first in a process that has resumed from a snapshot: pools drop the values that its copies hold too. */
    public static void afterSnapshot() {
        new Handle().call("after_snapshot");
    }

    /** The release of the library. */
    public static String version() {
        return (String) new Handle().call("version").get("version");
    }

    static void warn(String message, Throwable cause) {
        System.getLogger("idmint").log(System.Logger.Level.WARNING, message, cause);
    }

    private static synchronized Generator openShared() {
        if (shared == null) {
            shared = new Generator(new Generator.Settings());
        }
        return shared;
    }
}
