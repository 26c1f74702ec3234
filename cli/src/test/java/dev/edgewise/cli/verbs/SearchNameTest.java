package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobSpec;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SearchNameTest {
  @Test
  void aPlainJobKeepsTheNameThatTheFirstReleaseGaveIt() {
    String released = "[train] nullnull{}{}[[], [], 1, null, null, 0, null, null]";
    String hash = UUID.nameUUIDFromBytes(released.getBytes(UTF_8)).toString().substring(0, 13);

    assertThat(SearchName.of(train().id("random").build())).isEqualTo("trial-" + hash);
  }

  @Test
  void jobsThatDifferInAnyFieldShareNoTrials() {
    Stream<JobSpec.Builder> jobs =
        Stream.of(
            train(),
            train().cpus(1),
            train().cpus(2),
            train().image("python"),
            train().secret("KEY", "key"),
            train().preemptible(false),
            train().after(List.of("fetch")),
            JobSpec.function("detect"),
            JobSpec.function("classify"));

    assertThat(jobs.map(job -> SearchName.of(job.build()))).doesNotHaveDuplicates();
  }

  private static JobSpec.Builder train() {
    return JobSpec.command("train");
  }
}
