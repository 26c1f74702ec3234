package dev.edgewise.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a batch of commands on some slots, with no node. */
final class BareBatch {
  private BareBatch() {}

  /**
   * Returns the makespan with one slot kept for the writers, over that in the batch's own order.
   */
  static double pairedOverInOrder(
      List<List<String>> batch, List<String> writer, int slots, boolean pairedFirst)
      throws IOException, InterruptedException {
    double first = seconds(batch, pairedFirst ? writer : null, slots);
    double second = seconds(batch, pairedFirst ? null : writer, slots);
    return pairedFirst ? first / second : second / first;
  }

  private static double seconds(List<List<String>> batch, @Nullable List<String> writer, int slots)
      throws IOException, InterruptedException {
    Deque<List<String>> writersLast =
        new ConcurrentLinkedDeque<>(
            batch.stream()
                .sorted(Comparator.comparing(command -> command.equals(writer)))
                .toList());
    List<Callable<Boolean>> lanes = new ArrayList<>();
    for (int slot = 0; slot < slots; slot++) {
      Supplier<@Nullable List<String>> next =
          writer != null && slot == 0 ? writersLast::pollLast : writersLast::pollFirst;
      lanes.add(() -> runAll(next));
    }
    ExecutorService threads = Executors.newFixedThreadPool(slots);
    try {
      long start = System.nanoTime();
      for (Future<Boolean> lane : threads.invokeAll(lanes)) {
        lane.get();
      }
      return Product.secondsSince(start);
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    } finally {
      threads.shutdown();
    }
  }

  private static boolean runAll(Supplier<@Nullable List<String>> next)
      throws IOException, InterruptedException {
    for (List<String> command = next.get(); command != null; command = next.get()) {
      Path directory = Files.createTempDirectory("edgewise-batch");
      int code =
          new ProcessBuilder(command)
              .directory(directory.toFile())
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start()
              .waitFor();
      Files.deleteIfExists(directory.resolve(Colocation.WRITTEN_FILE));
      Files.delete(directory);
      if (code != 0) {
        throw new IOException(command + " ended with code " + code);
      }
    }
    return true;
  }
}
