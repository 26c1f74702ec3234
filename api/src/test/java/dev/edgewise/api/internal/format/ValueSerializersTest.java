package dev.edgewise.api.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.Period;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class ValueSerializersTest {
  private static final byte[] BYTES = {-5, -1, -2, 1};

  record Reading(JsonObject tags, Buffer image, Optional<LocalDate> day) {}

  @Test
  void vertxJsonIsWrittenAsVertxWritesIt() {
    JsonObject nested =
        new JsonObject()
            .put("list", JsonArray.of(1, JsonObject.of("a", BYTES), List.of(BYTES)).addNull())
            .put("buffer", Buffer.buffer(BYTES))
            .put("at", Instant.EPOCH)
            .putNull("none");

    assertWritten(new JsonObject().put("n", 2), "{'n':2}");
    assertWritten(nested, nested.encode());
    assertWritten(
        new Reading(JsonObject.of("a", 1), Buffer.buffer(BYTES), Optional.of(LocalDate.EPOCH)),
        "{'tags':{'a':1},'image':'-__-AQ','day':'1970-01-01'}");
  }

  @Test
  void optionalsTimesAndNullsKeepTheirValues() {
    assertWritten(
        List.of(Optional.empty(), OptionalInt.of(1), OptionalLong.of(2), OptionalDouble.of(0.5)),
        "[null,1,2,0.5]");
    assertWritten(
        List.of(
            OffsetDateTime.parse("2020-01-02T03:04:05+01:00"),
            Period.ofMonths(3),
            ZoneId.of("Europe/Oslo"),
            Duration.ofSeconds(90)),
        "['2020-01-02T03:04:05+01:00','P3M','Europe/Oslo','90s']");
    assertWritten(Collections.singletonMap("a", null), "{'a':null}");
  }

  /** A payload becomes a tree, and a handler's result becomes bytes. */
  private static void assertWritten(Object value, String json) {
    String expected = json.replace('\'', '"');
    assertThat(JobSpec.handler("edgewise.echo").payload(value).build().payload())
        .hasToString(expected);
    assertThat(new String(Wire.bytes(value), UTF_8)).isEqualTo(expected);
  }
}
