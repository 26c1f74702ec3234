package dev.edgewise.node.content;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.cache.store.Chunk;
import org.junit.jupiter.api.Test;

class ObjectVersionTest {
  private static Chunk labelled(String freshness) {
    return new Chunk(
        """
        {"identity": "x", "joinable": true, "length": 0, "etag": "x", "storable": true,
         "freshness": {%s, "lifetimeMillis": 60000, "staleAllowed": true}}
        """
            .formatted(freshness),
        new byte[0]);
  }

  @Test
  void relayedCopyKeepsWhatWasLeftOfItsLifetime() {
    Chunk atA = labelled("\"clock\": \"a\", \"untilMillis\": 70000");

    Chunk sent =
        ObjectVersion.onAnotherClock(atA, new ClockReading("a", 50_000), ClockReading.sentBy("a"));
    ObjectVersion atB =
        ObjectVersion.of(
            ObjectVersion.onAnotherClock(sent, ClockReading.sentBy("a"), new ClockReading("b", 5)));

    assertThat(atB.freshness().holdsAt(new ClockReading("b", 20_004))).isTrue();
    assertThat(atB.freshness().holdsAt(new ClockReading("b", 20_005))).isFalse();
  }

  @Test
  void copyThatWasDatedByTheTimeOfDayIsKeptButStale() {
    ObjectVersion version = ObjectVersion.of(labelled("\"untilMillis\": 4102444800000"));

    assertThat(version.identity()).isEqualTo("x");
    assertThat(version.freshness().holdsAt(ClockReading.now())).isFalse();
  }
}
