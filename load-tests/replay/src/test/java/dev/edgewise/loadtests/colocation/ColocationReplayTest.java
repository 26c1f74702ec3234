package dev.edgewise.loadtests.colocation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.learning.colocation.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ColocationReplayTest {
  @TempDir Path directory;

  @Test
  void hugoStarBeatsFifoWithinItsBound() {
    ColocationReplay.Result result =
        new ColocationReplay(
                Profiles.read(Path.of("../../examples/colocation/profiles.csv"), 1_000, 1),
                new ColocationCluster(4, 2),
                1)
            .compare(List.of(Rule.HUGO_STAR, Rule.FIFO));

    assertThat(result.policies().get(0).cost().doubleValue())
        .isBetween(
            result.lowerBound().doubleValue(),
            0.92 * result.policies().get(1).cost().doubleValue());
    assertThat(result.policies().get(0).maxWait()).isLessThanOrEqualTo(result.waitBound());
  }

  @Test
  void likeJobsHalveEachOthersSpeedAndTheOptimumPairsUnlikeOnes() throws IOException {
    List<Profile> jobs =
        read("Jobs\n\nName;Duration;CPU;Disk\na;100;100%;0\na;100;1,0;0\nb;100;0;1\nb;100;0;1\n");

    ColocationReplay.Result result =
        new ColocationReplay(jobs, new ColocationCluster(1, 2), 1).compare(List.of(Rule.FIFO));

    assertThat(result.policies().get(0).cost()).isEqualByComparingTo("400");
    assertThat(result.optimum()).isEqualByComparingTo("200");
  }

  @Test
  void shareAboveOneIsNamed() {
    assertThatThrownBy(() -> read("name,duration,cpu,disk\na,1,90,0\n"))
        .hasMessageContainingAll("2", "cpu", "share of a node");
  }

  private List<Profile> read(String text) throws IOException {
    return Profiles.read(Files.writeString(directory.resolve("profiles.csv"), text), 100, 1);
  }

  @Test
  void anOptionalColumnUnderAnotherTitleIsNotDefaulted(@TempDir Path scratch) throws IOException {
    Path file =
        Files.writeString(
            scratch.resolve("a.csv"), "name,duration_s,cpu,disk,job_count\na,9,0.5,0.1,40\n");

    assertThatThrownBy(() -> Profiles.read(file, 100, 1))
        .hasMessageContaining("'job_count' may be count");
  }
}
