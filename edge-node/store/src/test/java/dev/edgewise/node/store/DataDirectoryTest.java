package dev.edgewise.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDirectoryTest {
  @Test
  void ofTwoNodesThatStartTogetherOneIsToldOfTheOther(@TempDir Path directory) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(2);
    CyclicBarrier together = new CyclicBarrier(2);
    Callable<DataDirectory> start =
        () -> {
          together.await();
          return DataDirectory.lock(directory);
        };
    try {
      for (int round = 0; round < 500; round++) {
        List<DataDirectory> held = new ArrayList<>();
        for (Future<DataDirectory> outcome : threads.invokeAll(List.of(start, start))) {
          try {
            held.add(outcome.get());
          } catch (ExecutionException refused) {
            assertThat(refused.getCause()).hasMessageContaining("another node is using");
          }
        }
        assertThat(held).hasSize(1);
        held.get(0).close();
      }
    } finally {
      threads.shutdown();
    }
  }
}
