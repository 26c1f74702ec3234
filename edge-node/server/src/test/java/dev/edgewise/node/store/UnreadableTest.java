package dev.edgewise.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.job.JobFilter;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.journal.Recovered;
import dev.edgewise.node.model.journal.Topic;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.server.doctor.Doctor;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A record that cannot be read costs that record alone. */
@Timeout(120)
class UnreadableTest {
  private static final String LONG_NUMBER = "9".repeat(998) + "e1";

  @TempDir Path directory;

  @Test
  void journalThatTheFirstReleaseCouldNotReopenRunsItsJobs() throws IOException, SQLException {
    Path data = Journals.restore("format-2.sql", directory.resolve("nodes/north")).getParent();

    try (TestNode node =
        TestNode.start(directory, "north", "labels: {x: 'y'}", "retention: {age: 36500d}")) {
      assertThat(node.finished("long-number").result().get("n").decimalValue())
          .isEqualByComparingTo(LONG_NUMBER);
      assertThat(node.finished("plain").state()).isEqualTo(JobState.SUCCEEDED);
      assertThat(node.finished("finished").result().get("n").asInt()).isEqualTo(2);
      assertThat(node.finished("huge-exponent"))
          .returns(JobState.LOST, Job::state)
          .satisfies(job -> assertThat(job.reason()).contains("set aside"));
      assertThat(node.get("/v1/jobs").json().get("items")).hasSize(4);

      assertThat(node.post("/v1/jobs", echo("long-number", LONG_NUMBER)).status()).isEqualTo(200);
      assertThat(node.post("/v1/jobs", echo("again", "10e2147483647")).detail())
          .contains("exponent");
    }
    assertThat(Doctor.of(TestNode.config(directory, "north"), Instant.now()))
        .anySatisfy(
            finding -> assertThat(finding.toString()).contains("set aside", "huge-exponent"));
    try (Database db = Database.readOnly(data.resolve(JournalFile.NAME))) {
      assertThat(db.query("SELECT content FROM unreadable", row -> row.getString(1)))
          .singleElement()
          .asString()
          .contains("1.0E+2147483648");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spec = 'x'",
        "spec = '{}'",
        "history = '{}'",
        "history = 'null'",
        "submitted_at = 'noon'"
      })
  void otherJobsOutliveADamagedOne(String damage) throws IOException, SQLException {
    try (JournalFile file = Journals.open(directory)) {
      Journals.commitOneByOne(file, 4);
      JobTable.update(Journals.db(file), 4, Journals.ended(4, Instant.EPOCH).history(), null, 0);
      Journals.db(file).update("UPDATE jobs SET " + damage + " WHERE key IN (2, 4)");
    }

    try (JournalFile file = Journals.open(directory)) {
      assertThat(file.recover().unfinishedJobs())
          .extracting(JobRecord::key)
          .containsExactly(1L, 3L);
      assertThat(
              JobTable.finished(
                      Journals.db(file), new JobFilter(null, null, Long.MAX_VALUE, 10), 1 << 20)
                  .jobs())
          .extracting(JobRecord::id)
          .containsExactly("job-4", "job-2");
    }
    assertThat(UnreadableTable.namesIn(directory)).hasSize(2);
  }

  @Test
  void damagedOutcomeStillShowsThatItsRunStarted() throws IOException, SQLException {
    try (JournalFile file = Journals.open(directory)) {
      Journals.db(file).update("INSERT INTO runs VALUES ('south', 1, 1, '{', 0)");
      Journals.db(file)
          .update("INSERT INTO notes VALUES ('t', 'a', '{'), ('t', 'b', '7'), ('t', 'c', '[]')");

      Recovered recovered = file.recover();

      assertThat(recovered.runs())
          .containsExactly(new JournalRecord.PutRun(new RunId("south", 1, 1), null));
      List<String> unreadable = new ArrayList<>();
      assertThat(recovered.notes().under(new Topic<>("t", Integer.class), unreadable::add))
          .containsExactly(7);
      assertThat(unreadable).containsExactly("a", "c");
    }
  }

  private static String echo(String id, String number) {
    return """
        {"id": "%s", "handler": "edgewise.echo", "requires": {"x": "y"}, "payload": {"n": %s}}
        """
        .formatted(id, number);
  }
}
