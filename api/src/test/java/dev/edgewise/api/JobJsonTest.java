package dev.edgewise.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.vertx.core.Vertx;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.junit5.VertxExtension;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(VertxExtension.class)
class JobJsonTest {
  private static final JobSpec SPEC =
      JobSpec.handler("h")
          .id("a")
          .payload(JsonObject.of("sizes", JsonArray.of(1, 2.5)))
          .timeout(Duration.ofSeconds(90))
          .memory(ByteSize.parse("2MiB"))
          .build();

  private static JsonObject answer() {
    return SPEC.toJson()
        .put("tenant", "lab")
        .put("home", "north")
        .put("state", "timed-out")
        .put("submittedAt", "2026-01-31T12:00:00Z")
        .put("peakMemory", "1MiB");
  }

  @Test
  void aSpecIsSpelledAsOverHttpAndReadsBack() {
    assertThat(SPEC.toJson().getString("memory")).isEqualTo("2MiB");
    assertThat(SPEC.toJson().getJsonObject("payload").getJsonArray("sizes"))
        .containsExactly(1, 2.5);
    assertThat(JobSpec.fromJson(SPEC.toJson())).isEqualTo(SPEC);
  }

  @Test
  void aMistakeInASpecNamesItsField() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JobSpec.fromJson(SPEC.toJson().put("wieght", 2)))
        .withMessage("unknown field 'wieght'");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JobSpec.fromJson(SPEC.toJson().put("timeout", "soon")))
        .withMessageStartingWith("timeout: ");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> JobSpec.fromJson(new JsonObject()))
        .withMessageContaining("command");
  }

  @Test
  void aJobReadsBackAndPassesOverLaterFields() {
    Job job = Job.fromJson(answer().put("ofALaterRelease", true));

    assertThat(job.spec()).isEqualTo(SPEC);
    assertThat(job.state()).isEqualTo(JobState.TIMED_OUT);
    assertThat(Job.fromJson(job.toJson())).isEqualTo(job);
    assertThatIllegalArgumentException().isThrownBy(() -> Job.fromJson(SPEC.toJson()));
  }

  @Test
  void bothTravelOnTheBus(Vertx vertx) {
    JobCodecs.register(vertx.eventBus());
    JobCodecs.register(vertx.eventBus());
    vertx
        .eventBus()
        .<JobSpec>consumer(
            "echo", asked -> asked.reply(Job.fromJson(answer().mergeIn(asked.body().toJson()))));

    assertThat(vertx.eventBus().<Job>request("echo", SPEC.withId("b")).await().body().id())
        .isEqualTo("b");
  }
}
