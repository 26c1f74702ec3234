package dev.edgewise.node.models;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.ModelInfo;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.protocol.Loop;
import dev.edgewise.node.protocol.Notebook;
import dev.edgewise.node.protocol.Notes;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ModelsTest {
  private final Map<String, Notes.Note> disk = new HashMap<>();
  private final List<Runnable> unsynced = new ArrayList<>();
  private final Deque<Runnable> timers = new ArrayDeque<>();
  private final Counting model = new Counting();
  private final Models models = start();

  record Count(long seen) {}

  private static final class Counting implements LearnedModel {
    long seen;

    @Override
    public long samples() {
      return seen;
    }

    @Override
    public long refused() {
      return 0;
    }

    @Override
    public int parameters() {
      return 1;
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
    sync();
    assertThat(start().recover("count.", Count.class)).containsExactly(new Count(1));
    timers.remove().run();
    sync();
    timers.remove().run();

    assertThat(unsynced).isEmpty();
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
    sync();

    assertThat(confirmed).extracting(ModelInfo::samples).containsExactly(0L);
    assertThat(start().recover("count.", Count.class)).containsExactly(new Count(0));
  }

  @Test
  void aRemovedModelIsGoneFromTheDiskToo() {
    models.add("count.a", model);
    models.flush();
    models.remove("count.a");
    sync();

    assertThat(disk).isEmpty();
    assertThatThrownBy(() -> models.describe("count.a")).hasMessageContaining("no model 'count.a'");
  }

  private void sync() {
    unsynced.forEach(Runnable::run);
    unsynced.clear();
  }

  private Models start() {
    Notebook notebook =
        new Notebook() {
          @Override
          public void put(String topic, String name, Object value, Runnable durable) {
            unsynced.add(() -> disk.put(name, new Notes.Note(topic, name, Wire.tree(value))));
            afterWrites(durable);
          }

          @Override
          public void erase(String topic, String name, Runnable durable) {
            unsynced.add(() -> disk.remove(name));
            afterWrites(durable);
          }

          @Override
          public void afterWrites(Runnable durable) {
            unsynced.add(durable);
          }
        };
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
    return new Models(notebook, new Notes(List.copyOf(disk.values())), loop);
  }
}
