package idmint;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;

/** What goes in and comes out beside one request. The C library calls the private methods. */
final class Exchange {
    private InputStream input = InputStream.nullInputStream();
    private OutputStream output;
    private boolean hasStream;
    private int status;
    private String result;
    private String setback;
    private long left;
    private Throwable streamFailure;

    static Exchange reading(InputStream input) {
        Exchange exchange = new Exchange();
        exchange.input = Objects.requireNonNull(input, "input");
        exchange.hasStream = true;
        return exchange;
    }

    static Exchange writing(OutputStream output) {
        Exchange exchange = new Exchange();
        exchange.output = Objects.requireNonNull(output, "output");
        exchange.hasStream = true;
        return exchange;
    }

    boolean hasStream() {
        return hasStream;
    }

    /** Reports on the caller's own thread, and then gives the reply or throws. */
    Map<?, ?> reply(Handle handle) {
        if (!setback.isEmpty()) {
            Idmint.warn(setback, null);
        }
        Map<?, ?> reply = status == 0 ? Json.read(result) : Map.of();
        if (left >= 0) {
            handle.noteLow(left, reply);
        }
        try {
            if (streamFailure != null) {
                throw streamFailure;
            } else if (status != 0) {
                throw new IdmintException(status, result);
            } else if (output != null) {
                output.flush();
            }
            return reply;
        } catch (RuntimeException | Error failure) {
            throw failure;
        } catch (Throwable failure) {
            throw new UncheckedIOException(failure instanceof IOException own ? own : new IOException(failure));
        }
    }

    private int read(ByteBuffer room) throws IOException {
        return room.put(input.readNBytes(room.remaining())).position();
    }

    private int write(ByteBuffer data) throws IOException {
        byte[] bytes = new byte[data.remaining()];
        data.get(bytes);
        output.write(bytes);
        return bytes.length;
    }

    private void finish(int outcome, byte[] replyOrMessage, byte[] setbackLine, long leftIfLow, Throwable failure) {
        status = outcome;
        result = new String(replyOrMessage, StandardCharsets.UTF_8);
        setback = new String(setbackLine, StandardCharsets.UTF_8);
        left = leftIfLow;
        streamFailure = failure;
    }
}
