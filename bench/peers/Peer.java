import org.bouncycastle.crypto.engines.AESEngine;
import org.bouncycastle.crypto.fpe.FPEFF1Engine;
import org.bouncycastle.crypto.params.FPEParameters;
import org.bouncycastle.crypto.params.KeyParameter;

/** A permutation of a million values with FF1. Six decimal digits need no cycle walk. */
public class Peer {
    private static long sum;

    private static double nanosecondsEach(FPEFF1Engine engine, int count) {
        byte[] in = new byte[6];
        byte[] out = new byte[6];
        long start = System.nanoTime();
        for (int index = 0; index < count; index++) {
            for (int place = 5, rest = index; place >= 0; place--, rest /= 10) {
                in[place] = (byte) (rest % 10);
            }
            engine.processBlock(in, 0, 6, out, 0);
            sum += out[0];
        }
        return (double) (System.nanoTime() - start) / count;
    }

    public static void main(String[] arguments) throws java.io.IOException {
        FPEFF1Engine engine = new FPEFF1Engine(AESEngine.newInstance());
        engine.init(true, new FPEParameters(new KeyParameter(new byte[16]), 10, new byte[0]));
        nanosecondsEach(engine, 200000); // for the JIT compiler
        while (System.in.read() != -1) {
            System.out.println("permute\tff1\t" + nanosecondsEach(engine, 1024) + "\n");
        }
    }
}
