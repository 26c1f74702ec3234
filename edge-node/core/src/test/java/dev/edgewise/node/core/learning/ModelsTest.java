package dev.edgewise.node.core.learning;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.node.core.port.Loop;
import dev.edgewise.node.core.simulation.MemoryJournal;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.Test;

class ModelsTest {
  private final MemoryJournal journal = new MemoryJournal();

  private final Deque<Runnable> timers = new ArrayDeque<>();
  private final Counting model = new Counting();
  private final Models models = start();

  record Count(long seen) {}

  private static final class Counting implements LearnedModel {
    long seen;

    @Override
    public Counts counts() {
      return new Counts(seen, 0, 1);
    }

    @Override
    public Count state() {
      return new Count(seen);
    }

    @Override
    public void reset() {
      seen = 0;
    }
  }

  @Test
  void savesWhatChangedWithOneWriteOpenAtATime() {
    models.add("count.a", model);
    for (int i = 0; i < 3; i++) {
      model.seen++;
      timers.remove().run();
    }
    journal.sync();
    assertThat(start().recover("count.", Count.class)).containsExactly(new Count(1));
    timers.remove().run();
    journal.sync();
    timers.remove().run();

    assertThat(journal.isSynced()).isTrue();
    assertThat(start().recover("count.", Count.class)).containsExactly(new Count(3));
    assertThat(start().recover("other.", Count.class)).isEmpty();
  }

  @Test
  void confirmsAResetOnlyOnceItIsDurable() {
    models.add("count.a", model);
    model.seen = 7;
    models.flush();
    List<ModelInfo> confirmed = new ArrayList<>();
    models.reset("count.a", confirmed::add);
    assertThat(confirmed).isEmpty();
    journal.sync();

    assertThat(confirmed).extracting(ModelInfo::samples).containsExactly(0L);
    assertThat(start().recover("count.", Count.class)).containsExactly(new Count(0));
  }

  @Test
  void aRemovedModelIsGoneFromTheDiskToo() {
    models.add("count.a", model);
    models.flush();
    models.remove("count.a");
    journal.sync();

    assertThat(journal.notes().all()).isEmpty();
    assertThatThrownBy(() -> models.describe("count.a")).hasMessageContaining("no model 'count.a'");
  }

  private Models start() {
    Loop loop =
        new Loop() {
          @Override
          public long nowMicros() {
            return 1;
          }

          @Override
          public Instant wallTime() {
            return Instant.EPOCH;
          }

          @Override
          public void later(Runnable task) {
            timers.add(task);
          }

          @Override
          public Alarm after(long delayMicros, Runnable task) {
            timers.add(task);
            return () -> timers.remove(task);
          }
        };
    return new Models(journal, journal.notes(), loop);
  }
}
