package dev.edgewise.node.content;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.cache.store.ObjectId;
import dev.edgewise.cache.store.ObjectStore;
import dev.edgewise.node.server.TestNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObjectClockTest {
  @TempDir Path directory;
  private long nanos;

  private static ObjectId put(ObjectStore store) throws IOException {
    try (ObjectStore.Draft draft = store.begin(1, Set::of)) {
      Files.writeString(draft.path(), "x");
      return draft.store("lab");
    }
  }

  @Test
  void objectsOfABoxThatBootedIn1970OutliveTheCorrectionOfItsClock() throws IOException {
    ObjectId object =
        put(ContentStores.open(TestNode.config(directory, "a").content(directory)).objects());
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path file : files.toList()) {
        Files.setLastModifiedTime(file, FileTime.from(Instant.EPOCH.plusSeconds(60)));
      }
    }

    ObjectStore again =
        ContentStores.open(TestNode.config(directory, "a").content(directory)).objects();
    again.expire(Set::of);

    assertThat(again.use(object)).hasValue(1);
  }

  @Test
  void objectAgesByTheRunningTimeOfAllStarts() throws IOException {
    Path objects = directory.resolve("objects");
    ObjectStore.Limits limits = new ObjectStore.Limits(10, Duration.ofDays(7), 0);
    for (int start = 0; start < 4; start++) {
      ObjectClock clock = new ObjectClock(objects, () -> nanos);
      ObjectStore store = new ObjectStore(objects, limits, clock);
      if (start == 1) {
        put(store);
      }
      nanos += Duration.ofDays(3).toNanos();
      store.expire(Set::of);
      clock.save();

      assertThat(store.bytes()).isEqualTo(start == 1 || start == 2 ? 1 : 0);
    }
  }
}
