package dev.edgewise.cache.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoresTest {
  @TempDir Path directory;
  private final AtomicInteger damaged = new AtomicInteger();
  private Instant now = Instant.now();

  private static ChunkId id(int index) {
    return new ChunkId("a".repeat(32), index);
  }

  private ChunkStore chunks(int slots) throws IOException {
    return new ChunkStore(directory, slots, 0, damaged::incrementAndGet);
  }

  private static void put(ChunkStore store, int index, long term) throws IOException {
    store.put(id(index), new Chunk("v1", new byte[] {(byte) index}), term);
  }

  private static List<Integer> held(ChunkStore store) {
    return IntStream.range(0, 10).filter(index -> store.holds(id(index))).boxed().toList();
  }

  @Test
  void whatAnEarlierTermLeftMakesRoomBeforeWhatThisOnePlaced() throws IOException {
    ChunkStore store = chunks(3);
    put(store, 0, 1);
    put(store, 1, 1);
    put(store, 2, 2);
    store.adopt(id(0), 2);
    assertThat(store.get(id(1))).isPresent();

    put(store, 3, 2);

    assertThat(held(store)).containsExactly(0, 2, 3);
    assertThat(directory.toFile().list()).hasSize(3);
  }

  @Test
  void restartKeepsWhatFitsAndNoticesTornAndMisplacedFiles() throws IOException {
    ChunkStore store = chunks(3);
    for (int index = 0; index < 3; index++) {
      put(store, index, 1);
    }
    Files.write(directory.resolve(id(0).fileName()), new byte[5]);
    Files.copy(
        directory.resolve(id(2).fileName()),
        directory.resolve(id(1).fileName()),
        StandardCopyOption.REPLACE_EXISTING);

    ChunkStore again = chunks(3);

    assertThat(again.get(id(0))).isEmpty();
    assertThat(again.get(id(1))).isEmpty();
    assertThat(again.get(id(2)).orElseThrow().bytes()).containsExactly(2);
    assertThat(damaged).hasValue(2);
    assertThat(chunks(0).bytes()).isZero();
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void objectsGoOldestFirstButNeverWhileNewOrInUse() throws IOException {
    ObjectStore.Limits limits = new ObjectStore.Limits(10, Duration.ofDays(7), 0);
    ObjectStore store = new ObjectStore(directory, limits, () -> now);
    ObjectId pinned = store(store, "first", Set.of());
    ObjectId idle = store(store, "other", Set.of());
    assertThatThrownBy(() -> store(store, "third", Set.of()))
        .isInstanceOfSatisfying(
            NoRoomException.class, full -> assertThat(full.isTemporary()).isTrue());

    now = now.plus(Duration.ofHours(1));
    ObjectId third = store(store, "third", Set.of(pinned.sha256()));

    assertThat(store.use(idle)).isEmpty();
    assertThat(new ObjectStore(directory, limits, () -> now).use(pinned)).hasValue(5);
    now = now.plus(Duration.ofDays(8));
    store.expire(() -> Set.of(third.sha256()));
    assertThat(store.use(pinned)).isEmpty();
    assertThat(store.readChunk(third, 0)).asString(UTF_8).isEqualTo("third");
  }

  @Test
  void demotedObjectGoesAtOnceUnlessItIsInUseOrUsedAgain() throws IOException {
    ObjectStore store =
        new ObjectStore(directory, new ObjectStore.Limits(15, Duration.ofDays(7), 0), () -> now);
    ObjectId needed = store(store, "first", Set.of());
    ObjectId again = store(store, "other", Set.of());
    ObjectId spent = store(store, "third", Set.of());
    Stream.of(needed, again, spent).forEach(store::demote);
    assertThat(store.use(again)).isPresent();

    store(store, "fresh", Set.of(needed.sha256()));

    assertThat(store.use(spent)).isEmpty();
    assertThatThrownBy(() -> store(store, "extra", Set.of(needed.sha256())))
        .isInstanceOf(NoRoomException.class);
  }

  @Test
  void objectHashedAsItIsWrittenGetsTheSameIdAndMustHaveItsSize() throws IOException {
    ObjectStore store =
        new ObjectStore(directory, new ObjectStore.Limits(100, Duration.ofDays(1), 0), () -> now);
    for (String text : List.of("whole", "cut")) {
      try (ObjectStore.Draft draft = store.begin(5, Set::of)) {
        try (OutputStream file = draft.open()) {
          file.write(text.getBytes(UTF_8));
        }
        if (text.equals("cut")) {
          assertThatThrownBy(() -> draft.store("lab")).hasMessageContaining("size changed");
        } else {
          ObjectId id = draft.store("lab");
          assertThat(id).isEqualTo(store(store, text, Set.of()));
          assertThat(store.readChunk(id, 0)).asString(UTF_8).isEqualTo(text);
          assertThat(store.readChunk(id, 1)).isEmpty();
        }
      }
    }
  }

  private static ObjectId store(ObjectStore store, String text, Set<String> inUse)
      throws IOException {
    try (ObjectStore.Draft draft = store.begin(text.length(), () -> inUse)) {
      Files.writeString(draft.path(), text);
      return draft.store("lab");
    }
  }
}
