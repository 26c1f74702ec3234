package dev.edgewise.node.execution;

import com.sun.jna.Native;
import com.sun.jna.Platform;

/** Linux signals through libc, hundreds of times cheaper than spawning {@code kill}. */
final class Signals {
  /** Delivers nothing, and only tests whether the target exists. */
  static final int PROBE = 0;

  // The numbers of x86, Arm, PowerPC, RISC-V and s390.
  static final int KILL = 9;
  static final int TERM = 15;
  static final int CONT = 18;
  static final int STOP = 19;

  private Signals() {}

  /** Must come before any signal; it unpacks JNA's native library. */
  static void load() {
    Native.register(Signals.class, Platform.C_LIBRARY_NAME);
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

  private static native int kill(int pid, int signal);

  private static native int killpg(int groupId, int signal);
}
