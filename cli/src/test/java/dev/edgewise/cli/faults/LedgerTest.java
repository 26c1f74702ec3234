package dev.edgewise.cli.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The check behind every fault test must itself be able to fail. */
class LedgerTest {
  @Test
  void namesEachKindOfBreach(@TempDir Path scratch) throws IOException {
    Ledger ledger = new Ledger(scratch.resolve("ledger"));
    Files.writeString(
        scratch.resolve("ledger"),
        """
        start sound 1 a 10
        finish sound 1 a 10
        start rerun 1 a 11
        start rerun 2 b 12
        finish elsewhere 1 b 13
        """);
    Stream.of("sound", "gone", "stuck", "rerun")
        .forEach(id -> ledger.acknowledged(job(id, JobState.QUEUED)));
    ledger.saw(job("fickle", JobState.CANCELLED));

    assertThat(
            ledger.breaches(
                List.of(
                    job("sound", JobState.SUCCEEDED),
                    job("stuck", JobState.RUNNING),
                    job("twin", JobState.FAILED),
                    job("twin", JobState.FAILED),
                    job("fickle", JobState.FAILED),
                    job("rerun", JobState.LOST),
                    job("elsewhere", JobState.SUCCEEDED))))
        .isEqualTo(
            new Ledger.Breaches(
                List.of("gone", "stuck"),
                List.of("twin"),
                List.of("fickle"),
                List.of("rerun"),
                List.of("elsewhere")));
  }

  private static Job job(String id, JobState state) {
    return new Job(
        JobSpec.command("true").id(id).build(),
        "default",
        "a",
        state,
        "a",
        0,
        1,
        null,
        null,
        null,
        Instant.EPOCH,
        null,
        null,
        null,
        0,
        List.of(),
        List.of(),
        null);
  }
}
