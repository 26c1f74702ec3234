package dev.edgewise.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class FreeIdsTest {
  private final FreeIds free = new FreeIds();

  @Test
  void risingIdsNeedOneRead() {
    free.learn("t", "a1", "b");
    free.take("t", "a1").run();
    free.take("t", "a2").run();

    assertThat(List.of("a1", "a2", "a3", "b", "c"))
        .filteredOn(id -> free.contains("t", id))
        .containsExactly("a3");
    assertThat(free.contains("other", "a3")).isFalse();
  }

  @Test
  void noIdThatWasTakenIsEverCalledFree() {
    Random random = new Random(1);
    int hits = 0;
    for (int round = 0; round < 200; round++) {
      FreeIds ids = new FreeIds();
      NavigableSet<String> disk = new TreeSet<>();
      Set<String> taken = new HashSet<>();
      Deque<Runnable> requests = new ArrayDeque<>();
      Deque<Runnable> answers = new ArrayDeque<>();
      for (int step = 0; step < 300; step++) {
        String id = String.valueOf(random.nextInt(200));
        hits += ids.contains("t", id) ? 1 : 0;
        switch (random.nextInt(6)) {
          case 0 -> {
            if (taken.add(id)) {
              Runnable written = random.nextInt(20) == 0 ? ids.takeAny() : ids.take("t", id);
              requests.add(
                  () -> {
                    disk.add(id);
                    answers.add(written);
                  });
            }
          }
          case 1 ->
              requests.add(
                  () -> {
                    String next = disk.ceiling(id);
                    if (!id.equals(next)) {
                      answers.add(() -> ids.learn("t", id, next));
                    }
                  });
          case 2, 3 -> Optional.ofNullable(requests.poll()).ifPresent(Runnable::run);
          default -> Optional.ofNullable(answers.poll()).ifPresent(Runnable::run);
        }
        assertThat(taken.stream().filter(each -> ids.contains("t", each)).findAny()).isEmpty();
      }
    }
    assertThat(hits).isGreaterThan(1_000);
  }
}
