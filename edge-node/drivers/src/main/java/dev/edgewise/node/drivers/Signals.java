package dev.edgewise.node.drivers;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Linux signals through libc, hundreds of times cheaper than spawning {@code kill}. */
final class Signals {
  /** Delivers nothing, and only tests whether the target exists. */
  static final int PROBE = 0;

  // The numbers of x86, Arm, PowerPC, RISC-V and s390.
  static final int KILL = 9;
  static final int TERM = 15;
  static final int CONT = 18;
  static final int STOP = 19;

  private static final int SET_MASK = 2;
  private static final int MASK_BYTES = 128;

  private static final Logger LOG = LoggerFactory.getLogger(Signals.class);

  /** Nothing else here works without it. Finding out blocks, to unpack JNA's native library. */
  static final boolean AVAILABLE = "Linux".equals(System.getProperty("os.name")) && load();

  private Signals() {}

  private static boolean load() {
    try {
      Native.register(Signals.class, Platform.C_LIBRARY_NAME);
    } catch (LinkageError e) {
      LOG.warn(
          "Commands are off: {}. Set -Djna.tmpdir to a directory that allows exec", e.toString());
      return false;
    }
    catchIgnored();
    return true;
  }

  // A child inherits an ignored signal, but gets the default for one that is caught. So this
  // process catches them with a function that does nothing, and ignores them as before.
  private static void catchIgnored() {
    Pointer doNothing = NativeLibrary.getInstance(Platform.C_LIBRARY_NAME).getFunction("getpid");
    long ignored = ProcessTable.ownIgnoredSignals();
    for (int number = 1; number <= Long.SIZE; number++) {
      if ((ignored >>> (number - 1) & 1) != 0) {
        signal(number, doNothing);
      }
    }
  }

  /** Unblocks every signal on this thread, and returns those that were blocked. */
  static byte[] unblockAll() {
    byte[] before = new byte[MASK_BYTES];
    sigprocmask(SET_MASK, new byte[MASK_BYTES], before);
    return before;
  }

  static void block(byte[] mask) {
    sigprocmask(SET_MASK, mask, new byte[MASK_BYTES]);
  }

  /** Returns the exit code that a shell gives for a process that the signal has killed. */
  static int exitCodeOf(int signal) {
    return 128 + signal;
  }

  /** Returns whether the signal reached the process. */
  static boolean toProcess(long pid, int signal) {
    return kill(oneTarget(pid), signal) == 0;
  }

  /** Returns whether the signal reached any member of the group. */
  static boolean toGroup(long groupId, int signal) {
    return killpg(oneTarget(groupId), signal) == 0;
  }

  // To libc, 0 means the node's own group, and group 1 means every process.
  private static int oneTarget(long id) {
    if (id <= 1) {
      throw new IllegalArgumentException(id + " is not the id of a job's process");
    }
    return Math.toIntExact(id);
  }

  private static native Pointer signal(int signal, Pointer handler);

  private static native int sigprocmask(int how, byte[] mask, byte[] before);

  private static native int kill(int pid, int signal);

  private static native int killpg(int groupId, int signal);
}
