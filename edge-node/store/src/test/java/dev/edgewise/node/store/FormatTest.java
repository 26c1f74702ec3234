package dev.edgewise.node.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.edgewise.algorithms.ondisc.Quote;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.Explanation;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.job.Stage;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.support.StartupException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FormatTest {
  private static final Instant SUBMITTED = Instant.parse("2026-01-05T08:00:00Z");

  @TempDir Path directory;
  private Path file;

  @BeforeEach
  void writeAJournalOfFormatOne() throws IOException, SQLException {
    file = Journals.restore("format-1.sql", directory);
  }

  @Test
  void formatOneKeepsItsUnfinishedJobsAndRuns() throws IOException {
    try (JournalFile journal = JournalFile.open(directory)) {
      assertThat(journal.claim("north", Instant.EPOCH))
          .isEqualTo(new JournalFile.Identity("north-store", SUBMITTED.toEpochMilli() + 1));
      Recovered recovered = journal.recover();

      assertThat(recovered.highestKey()).isEqualTo(1767600000000020L);
      assertThat(recovered.unfinishedJobs())
          .extracting(
              JobRecord::tenant,
              JobRecord::id,
              job -> job.history().attempt(),
              job -> job.history().stage())
          .containsExactly(
              tuple("default", "unplaced", 1, new Stage.Waiting("no node can take it", null)),
              tuple(
                  "default",
                  "backing-off",
                  2,
                  new Stage.Waiting("attempt 1 ended as failed", SUBMITTED.plusSeconds(2))),
              tuple(
                  "lab",
                  "dispatched",
                  1,
                  new Stage.Dispatched(
                      new RunId("north", 1767600000000003L, 1), "south", "south-store", null)),
              tuple("default", "leaving", 1, new Stage.Leaving("south")));
      assertThat(recovered.unfinishedJobs().get(3).history().formerHomes()).containsExactly("west");
      assertThat(recovered.unfinishedJobs().get(2).spec())
          .isEqualTo(
              JobSpec.command("sh", "-c", "echo hi")
                  .id("dispatched")
                  .env("MODE", "fast")
                  .weight(5)
                  .estimate(Duration.ofMillis(200))
                  .timeout(Duration.ofMinutes(1))
                  .retries(2)
                  .require("camera", "front")
                  .memory(ByteSize.parse("64MiB"))
                  .kind("frames")
                  .build());
      assertThat(recovered.runs())
          .containsExactly(
              new JournalRecord.PutRun(new RunId("south", 41, 1), null),
              new JournalRecord.PutRun(
                  new RunId("south", 42, 2),
                  new AttemptOutcome(
                      JobState.SUCCEEDED,
                      0,
                      null,
                      null,
                      0,
                      SUBMITTED,
                      Duration.ofMillis(20),
                      0,
                      List.of(),
                      null)));
    }
  }

  @Test
  void formatOneKeepsItsFinishedJobsAndTheirQuotes() throws IOException, SQLException {
    try (JournalFile journal = JournalFile.open(directory)) {
      List<Job> jobs =
          JobTable.finished(
                  Journals.db(journal), new JobFilter(null, null, Long.MAX_VALUE, 100), 1 << 20)
              .jobs()
              .stream()
              .map(job -> job.toJob("north", null))
              .toList();

      assertThat(jobs)
          .extracting(Job::state, Job::node, Job::attempt, Job::exitCode, Job::reason)
          .containsExactly(
              tuple(JobState.LOST, "south", 1, null, "south was silent for 10m"),
              tuple(JobState.TIMED_OUT, "south", 1, null, "it ran longer than its timeout of 1s"),
              tuple(JobState.CANCELLED, null, 1, null, null),
              tuple(JobState.FAILED, "south", 2, 1, "exit code 1"),
              tuple(JobState.SUCCEEDED, "south", 1, null, null));
      JsonNode frame = Wire.tree(Map.of("frame", 17));
      assertThat(jobs.get(4))
          .extracting(
              job -> job.spec().payload(),
              Job::result,
              Job::slot,
              Job::preemptions,
              Job::finishedAt)
          .containsExactly(frame, frame, 1, 3, SUBMITTED.plusSeconds(2));
      assertThat(JobTable.decision(Journals.db(journal), 1767600000000004L))
          .hasValue(
              new PlacementDecision(
                  "ondisc",
                  List.of(
                      new PlacementDecision.Line(
                          "south",
                          1,
                          true,
                          new Quote(5, 1000, 2000, 200_000, 1000, 3000, 4000),
                          40_000)),
                  2,
                  List.of(new Explanation.Excluded("north", "lacks the label camera=front"))));
    }
  }

  @Test
  void laterStepRunsOnceAndKeepsTheRows() throws SQLException {
    List<Database.Task<?>> steps = stepsAnd("ALTER TABLE jobs ADD COLUMN zone TEXT DEFAULT 'none'");
    try (Database db = new Database(file)) {
      JournalSchema.migrate(db, file, steps);
      JournalSchema.migrate(db, file, steps);

      assertThat(db.number("PRAGMA user_version")).isEqualTo(steps.size());
      assertThat(db.number("SELECT count(*) FROM jobs WHERE zone = 'none'")).isEqualTo(9);
    }
  }

  @Test
  void stepThatFailsHalfWayChangesNothing() throws SQLException {
    List<Database.Task<?>> steps = stepsAnd("DELETE FROM jobs; DROP TABLE absent");
    try (Database db = new Database(file)) {
      assertThatThrownBy(() -> JournalSchema.migrate(db, file, steps))
          .hasMessageContaining("absent");

      assertThat(db.number("PRAGMA user_version")).isEqualTo(JournalSchema.STEPS.size());
      assertThat(db.number("SELECT count(*) FROM jobs")).isEqualTo(9);
    }
  }

  @Test
  void newerFormatIsRefused() throws SQLException {
    try (Database db = new Database(file)) {
      JournalSchema.migrate(db, file, stepsAnd("CREATE TABLE later (key INTEGER)"));
    }

    assertThatThrownBy(() -> JournalFile.open(directory))
        .isInstanceOf(StartupException.class)
        .hasMessageContainingAll(file.toString(), "from a newer Edgewise");
  }

  @Test
  void anotherNodesJournalIsRefused() throws IOException {
    try (JournalFile journal = JournalFile.open(directory)) {
      assertThatThrownBy(() -> journal.claim("south", Instant.now()))
          .hasMessageContaining("belongs to the node 'north'");
    }
  }

  private static List<Database.Task<?>> stepsAnd(String step) {
    return Stream.concat(JournalSchema.STEPS.stream(), Stream.of(JournalSchema.script(step)))
        .toList();
  }
}
