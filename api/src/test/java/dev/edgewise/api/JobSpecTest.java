package dev.edgewise.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.api.internal.TypedInput;
import dev.edgewise.api.internal.Wire;
import java.lang.reflect.RecordComponent;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JobSpecTest {
  static Stream<Arguments> mistakes() {
    return Stream.of(
        arguments(JobSpec.command(List.of()), "needs a command or a handler"),
        arguments(JobSpec.command(""), "must start with a program"),
        arguments(JobSpec.command("a", "b\0"), "NUL"),
        arguments(JobSpec.command("a").id("../up"), "id must be"),
        arguments(JobSpec.command("a").id("x".repeat(129)), "id must be"),
        arguments(JobSpec.command("a").payload(1), "payload goes with a handler"),
        arguments(JobSpec.command("a").env("A=B", "c"), "names in env"),
        arguments(JobSpec.handler("h").env("A", "b"), "env goes with a command"),
        arguments(JobSpec.handler(" "), "handler must be"),
        arguments(JobSpec.command("a").weight(0), "weight must be from 1 to 10000, not 0"),
        arguments(JobSpec.command("a").cpus(0), "cpus must be from 1 to 1024, not 0"),
        arguments(JobSpec.command("a").retries(101), "retries must be from 0 to 100"),
        arguments(JobSpec.command("a").timeout(Duration.ZERO), "timeout must be above zero"),
        arguments(JobSpec.command("a").timeout(Duration.ofDays(-1_000_000)), "timeout must be"),
        arguments(JobSpec.command("a").estimate(Duration.ofDays(31)), "estimate must be"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsNamed(JobSpec.Builder job, String complaint) {
    assertThatIllegalArgumentException().isThrownBy(job::build).withMessageContaining(complaint);
  }

  @Test
  void aJobSurvivesJsonWithItsSpecBesideItsState() {
    JobSpec spec =
        JobSpec.handler("resize")
            .id("frame-17")
            .payload(Map.of("sizes", List.of(1, 2)))
            .weight(5)
            .estimate(Duration.ofMillis(200))
            .timeout(Duration.ofMinutes(1))
            .retries(2)
            .require("gpu", "yes")
            .memory(ByteSize.parse("512MiB"))
            .kind("thumbnail")
            .build();
    Instant now = Instant.parse("2025-01-02T03:04:05.678Z");
    Job job =
        new Job(
            spec,
            "default",
            "north",
            JobState.TIMED_OUT,
            "south",
            1,
            3,
            137,
            Wire.tree("ok"),
            "too slow",
            now,
            now.plusSeconds(1),
            now.plusSeconds(2),
            Duration.ofMillis(1500),
            4,
            List.of(new JobOutput("out", "ab", 2)),
            List.of("south", "north"),
            "central");

    JsonNode json = Wire.tree(job);

    assertThat(Wire.read(Wire.bytes(job), Job.class)).isEqualTo(job);
    assertThat(Stream.of("id", "state", "estimate", "memory", "runTime").map(json::path))
        .map(JsonNode::textValue)
        .containsExactly("frame-17", "timed-out", "200ms", "512MiB", "1.5s");
    assertThat(json.has("command")).isFalse();
  }

  @Test
  void aJobTakesOneSlotAndMayBePausedUnlessItSaysOtherwise() {
    JobSpec plain = JobSpec.command("a").build();
    JobSpec wide = plain.toBuilder().cpus(4).preemptible(false).build();

    assertThat(List.of(plain, wide)).map(JobSpec::slotsEach).containsExactly(1, 4);
    assertThat(List.of(plain, wide)).map(JobSpec::mayBePaused).containsExactly(true, false);
    assertThat(List.of(plain, wide, wide.toBuilder().gpus(2).build()))
        .map(JobSpec::devicesEach)
        .containsExactly(1, 4, 2);
  }

  @Test
  void fieldsOfALaterReleaseArePassedOver() {
    Map<String, Object> json =
        Map.of("id", "a", "command", List.of("x"), "state", "lost", "new", 1);

    assertThat(Wire.read(Wire.bytes(json), Job.class).spec())
        .isEqualTo(JobSpec.command("x").id("a").build());
  }

  @Test
  void theBuilderSetsEveryFieldAndStartsFromEveryField() {
    Duration minute = Duration.ofMinutes(1);
    List<JobSpec> jobs =
        List.of(
            JobSpec.handler("h")
                .id("a")
                .payload(1)
                .weight(2)
                .retries(3)
                .estimate(minute)
                .timeout(minute)
                .require("gpu", "yes")
                .memory(new ByteSize(1))
                .kind("k")
                .cpus(2)
                .preemptible(false)
                .tune(new JobSpec.Tune("cloud", minute))
                .build(),
            JobSpec.command("c")
                .env("A", "b")
                .input(JobInput.url("http://localhost/in"))
                .output("out")
                .workers(2)
                .gpus(3)
                .image("alpine")
                .after("b")
                .array("0-9")
                .parallel(2)
                .tag("run", "7")
                .copies(2)
                .secret("KEY", "key")
                .priority(4)
                .stay(JobSpec.Stay.SITE)
                .build(),
            JobSpec.function("f").contentType("image/png").deadline(minute).journal(false).build());

    assertThat(
            jobs.stream()
                .flatMap(job -> Wire.tree(job).propertyStream())
                .map(Map.Entry::getKey)
                .distinct())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(JobSpec.class.getRecordComponents()).map(RecordComponent::getName).toList());
    assertThat(jobs).allSatisfy(job -> assertThat(job.toBuilder().build()).isEqualTo(job));
    assertThat(jobs.get(0)).extracting(JobSpec::weight, JobSpec::retries).containsExactly(2, 3);
  }

  @Test
  void aFieldThatIsNotSetIsNotWritten() {
    assertThat(Wire.tree(JobSpec.handler("h").build()).propertyStream().map(Map.Entry::getKey))
        .containsExactly("handler", "weight", "retries");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'handler': 'h'}",
        "{'handler': 'h', 'weight': null, 'retries': null, 'env': null}"
      })
  void aFieldThatJsonLeavesOutHasItsDefault(String json) {
    byte[] text = json.replace('\'', '"').getBytes(UTF_8);

    assertThat(TypedInput.JSON.read(text, JobSpec.class)).isEqualTo(JobSpec.handler("h").build());
  }
}
