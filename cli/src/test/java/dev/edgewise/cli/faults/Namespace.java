package dev.edgewise.cli.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.jna.LastErrorException;
import com.sun.jna.Library;
import com.sun.jna.Native;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** A network namespace without a name. It and all that runs in it end when this JVM does. */
public final class Namespace implements AutoCloseable {
  // The shell holds the namespace until its input closes. Only what the test started can be in it.
  private static final String HOLDER =
      """
      trap '' HUP INT TERM
      command -v nft >/dev/null && ip link set lo up && echo || exit
      read -r never
      for process in /proc/[0-9]*; do
        [ "$process" != /proc/$$ ] && [ "$process/ns/net" -ef /proc/$$/ns/net ] && kill -9 "${process#/proc/}"
      done
      """;

  interface Libc extends Library {
    Libc INSTANCE = Native.load("c", Libc.class);

    int open(String path, int flags) throws LastErrorException;

    int setns(int file, int type) throws LastErrorException;

    int close(int file);
  }

  private final Process holder;

  // A socket belongs to the namespace of the thread that made it.
  private final ExecutorService insider = Executors.newSingleThreadExecutor();

  /** Skips the test where it lacks the rights or the tools. */
  public Namespace() throws IOException {
    holder = new ProcessBuilder("env", "unshare", "--net", "sh", "-c", HOLDER).start();
    assumeTrue(
        holder.getInputStream().read() == '\n',
        "partitions need root, util-linux, iproute2 and nftables");
    CompletableFuture.runAsync(this::enter, insider).join();
  }

  long pid() {
    return holder.pid();
  }

  /** Returns the words that make a command run in here. */
  public List<String> prefix() {
    return List.of("nsenter", "--net=" + path(), "--");
  }

  /** Runs a program in here, with a script as its input. */
  void run(String script, String... command) throws IOException {
    Process process =
        new ProcessBuilder(Stream.concat(prefix().stream(), Stream.of(command)).toList())
            .redirectErrorStream(true)
            .start();
    try (OutputStream input = process.getOutputStream()) {
      input.write(script.getBytes(UTF_8));
    }
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
  }

  SocketChannel newSocket() throws ExecutionException, InterruptedException {
    return insider.submit(() -> SocketChannel.open()).get();
  }

  private void enter() {
    int file = Libc.INSTANCE.open(path(), 0);
    Libc.INSTANCE.setns(file, 0);
    Libc.INSTANCE.close(file);
  }

  private String path() {
    return "/proc/" + holder.pid() + "/ns/net";
  }

  @Override
  public void close() throws IOException {
    insider.shutdown();
    holder.getOutputStream().close();
    holder.onExit().join();
  }
}
