package dev.edgewise.node.drivers;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.stream.Stream;

/**
 * A process that {@code posix_spawn} starts directly. That saves running the JDK's helper and
 * {@code setsid}, each of which takes as long as a short job. It needs glibc 2.34, the first that
 * can close all of the node's descriptors in the child.
 */
final class SpawnedChild implements Child {
  private static final int CLOSE_ON_EXEC = 0x80000;
  private static final short NEW_SESSION_AND_NO_BLOCKED_SIGNALS = 0x80 | 0x08;
  private static final int INTERRUPTED = 4;

  /** More than any of the opaque structures takes. */
  private static final int STRUCTURE_BYTES = 512;

  static final boolean AVAILABLE = Signals.AVAILABLE && load();

  private final int pid;
  private final OutputStream input;
  private final InputStream output;
  private volatile boolean alive = true;

  private SpawnedChild(int pid, OutputStream input, InputStream output) {
    this.pid = pid;
    this.input = input;
    this.output = output;
  }

  private static boolean load() {
    try {
      Native.register(Libc.class, Platform.C_LIBRARY_NAME);
      return true;
    } catch (LinkageError olderLibrary) {
      return false;
    }
  }

  /** The program must be named by its whole path. */
  static Child start(Launch launch) throws IOException {
    try (Pipe toChild = new Pipe();
        Pipe fromChild = new Pipe()) {
      OutputStream input = new FileOutputStream(Pipe.asFile(toChild.ends[1]));
      try {
        InputStream output =
            new BufferedInputStream(new FileInputStream(Pipe.asFile(fromChild.ends[0])));
        try {
          return new SpawnedChild(spawn(launch, toChild.ends[0], fromChild.ends[1]), input, output);
        } catch (IOException e) {
          output.close();
          throw e;
        }
      } catch (IOException e) {
        input.close();
        throw e;
      }
    }
  }

  private static int spawn(Launch launch, int input, int output) throws IOException {
    try (Memory actions = new Memory(STRUCTURE_BYTES);
        Memory attributes = new Memory(STRUCTURE_BYTES);
        Memory arguments = strings(launch.line().stream());
        Memory environment =
            strings(launch.environment().entrySet().stream().map(Object::toString))) {
      check(Libc.posix_spawn_file_actions_init(actions));
      try {
        check(Libc.posix_spawn_file_actions_adddup2(actions, input, 0));
        check(Libc.posix_spawn_file_actions_adddup2(actions, output, 1));
        check(Libc.posix_spawn_file_actions_adddup2(actions, output, 2));
        check(Libc.posix_spawn_file_actions_addclosefrom_np(actions, 3));
        check(
            Libc.posix_spawn_file_actions_addchdir_np(
                actions, bytes(launch.directory().toString())));
        check(Libc.posix_spawnattr_init(attributes));
        check(Libc.posix_spawnattr_setflags(attributes, NEW_SESSION_AND_NO_BLOCKED_SIGNALS));
        int[] pid = new int[1];
        check(
            Libc.posix_spawn(
                pid, bytes(launch.line().get(0)), actions, attributes, arguments, environment));
        return pid[0];
      } finally {
        Libc.posix_spawn_file_actions_destroy(actions);
      }
    }
  }

  /**
   * Lays out pointers, a null and the texts in one block. JNA's own array frees them only later.
   */
  private static Memory strings(Stream<String> texts) {
    List<byte[]> all = texts.map(SpawnedChild::bytes).toList();
    long at = (all.size() + 1L) * Native.POINTER_SIZE;
    Memory block = new Memory(at + all.stream().mapToLong(text -> text.length).sum());
    block.clear(at);
    for (int index = 0; index < all.size(); index++) {
      byte[] text = all.get(index);
      block.setPointer(
          (long) index * Native.POINTER_SIZE, new Pointer(Pointer.nativeValue(block) + at));
      block.write(at, text, 0, text.length);
      at += text.length;
    }
    return block;
  }

  private static byte[] bytes(String text) {
    return Native.toByteArray(text, UTF_8);
  }

  private static void check(int error) throws IOException {
    if (error != 0) {
      throw new IOException(Libc.strerror(error));
    }
  }

  @Override
  public long pid() {
    return pid;
  }

  @Override
  public OutputStream input() {
    return input;
  }

  @Override
  public InputStream output() {
    return output;
  }

  @Override
  public int awaitExit() {
    int[] status = new int[1];
    while (Libc.waitpid(pid, status, 0) < 0) {
      int error = Native.getLastError();
      if (error != INTERRUPTED) {
        throw new IllegalStateException("cannot wait for a job's process: " + Libc.strerror(error));
      }
    }
    alive = false;
    int signal = status[0] & 0x7f;
    return signal == 0 ? status[0] >> 8 & 0xff : Signals.exitCodeOf(signal);
  }

  @Override
  public boolean isAlive() {
    return alive;
  }

  /** Both ends of a pipe, which Java opens again by name. */
  private static final class Pipe implements AutoCloseable {
    final int[] ends = new int[2];

    Pipe() throws IOException {
      check(Libc.pipe2(ends, CLOSE_ON_EXEC) == 0 ? 0 : Native.getLastError());
    }

    static String asFile(int end) {
      return "/proc/self/fd/" + end;
    }

    @Override
    public void close() {
      Libc.close(ends[0]);
      Libc.close(ends[1]);
    }
  }

  @SuppressWarnings("IdentifierName") // The names are the C library's.
  private static final class Libc {
    private Libc() {}

    static native int pipe2(int[] ends, int flags);

    static native int close(int descriptor);

    static native int waitpid(int pid, int[] status, int options);

    static native String strerror(int error);

    static native int posix_spawn(
        int[] pid, byte[] path, Pointer actions, Pointer attributes, Pointer argv, Pointer envp);

    static native int posix_spawnattr_init(Pointer attributes);

    static native int posix_spawnattr_setflags(Pointer attributes, short flags);

    static native int posix_spawn_file_actions_init(Pointer actions);

    static native int posix_spawn_file_actions_destroy(Pointer actions);

    static native int posix_spawn_file_actions_adddup2(Pointer actions, int from, int to);

    static native int posix_spawn_file_actions_addclosefrom_np(Pointer actions, int first);

    static native int posix_spawn_file_actions_addchdir_np(Pointer actions, byte[] path);
  }
}
