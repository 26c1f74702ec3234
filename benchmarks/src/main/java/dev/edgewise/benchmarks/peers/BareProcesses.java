package dev.edgewise.benchmarks.peers;

import dev.edgewise.loadtests.load.LoadTarget;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** No scheduler at all: a thread for each slot starts a process and waits for it. */
final class BareProcesses implements ComparedScheduler {
  private final ExecutorService slots;

  BareProcesses(int slotsPerNode) {
    slots = Executors.newFixedThreadPool(NODES * slotsPerNode);
  }

  @Override
  public LoadTarget target(Work work) {
    return (index, job) -> CompletableFuture.supplyAsync(BareProcesses::runTrue, slots);
  }

  private static int runTrue() {
    try {
      return new ProcessBuilder("/bin/true").start().waitFor();
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public List<ProcessHandle> processes() {
    return List.of();
  }

  @Override
  public void close() {
    slots.shutdown();
  }
}
