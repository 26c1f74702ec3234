package dev.edgewise.node.model.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.dataformat.cbor.databind.CBORMapper;
import dev.edgewise.api.ByteSize;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.journal.CopyRow;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.peer.EnvelopeDecoder;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.peer.SessionFrame;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.ResourceUsage;
import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class CodecTest {
  private static final ObjectMapper UNTYPED = new CBORMapper();
  private static final RunId RUN = new RunId("north", 17, 1, 5);

  @Test
  void aMessageIsItsTagAndItsComponents() throws IOException {
    assertThat(
            UNTYPED.readTree(
                Codec.encode(new PeerMessage.Progress(RUN, JobState.RUNNING, 0, Instant.EPOCH, 2))))
        .hasToString(
            "[\"Progress\",[[\"north\",17,1,5],\"running\",0,\"1970-01-01T00:00:00Z\",2]]");
  }

  @Test
  void methodsAddNothingToARecord() throws IOException {
    assertThat(UNTYPED.readTree(Codec.encode(JobHistory.NEW)))
        .hasSize(JobHistory.class.getRecordComponents().length);
  }

  @Test
  void componentsOfALaterReleaseAreSkipped() throws IOException {
    assertThat(read("['Forget', [['north', 17, 1, 5, {'later': [3]}], 'why']]"))
        .isEqualTo(new PeerMessage.Forget(RUN));
  }

  @Test
  void componentsThatAnEarlierReleaseLacksAreEmpty() throws IOException {
    assertThat(read("['Progress', [['north', 17, 1], 'queued']]"))
        .isEqualTo(
            new PeerMessage.Progress(new RunId("north", 17, 1), JobState.QUEUED, null, null, 0));
  }

  @Test
  void everyKindOfJournalRecordReadsBack() {
    JobRecord job =
        new JobRecord(
            17,
            "lab",
            JobSpec.command("echo", "\ud800").id("j").build(),
            Instant.EPOCH,
            JobHistory.NEW);
    AttemptOutcome outcome =
        new AttemptOutcome(
            JobState.SUCCEEDED,
            0,
            NullNode.instance,
            null,
            1,
            Instant.EPOCH,
            Duration.ofMillis(3),
            0,
            List.of(new JobOutput("out", "0".repeat(64), 5)),
            new ResourceUsage(Duration.ofMillis(3), new ByteSize(4096)));
    List<JournalRecord> records =
        List.of(
            new JournalRecord.AddJob(job, PlacementDecision.UNKNOWN),
            new JournalRecord.UpdateJob(17, JobHistory.NEW.end(outcome, Instant.EPOCH), null),
            new JournalRecord.AdoptJobs("south", List.of(job)),
            new JournalRecord.PutRun(RUN, outcome),
            new JournalRecord.EraseRun(RUN),
            new JournalRecord.PutNote("topic", "name", Wire.tree(Map.of("n", 1))),
            new JournalRecord.EraseNote("topic", "name"),
            new JournalRecord.Together(List.of(new JournalRecord.EraseRun(RUN))),
            new JournalRecord.WriteCopy(3, List.of(new CopyRow(17, "job", null))),
            new JournalRecord.EraseCopy(3, 17));

    assertThat(records)
        .<Class<?>>extracting(Object::getClass)
        .containsExactlyInAnyOrder(JournalRecord.class.getPermittedSubclasses());
    assertThat(records)
        .allSatisfy(
            record ->
                assertThat(Codec.decode(Codec.encode(record), JournalRecord.class))
                    .isEqualTo(record));
  }

  @Test
  void aReasonThatEndsInHalfACharacterIsStillSent() {
    AttemptOutcome outcome = AttemptOutcome.unreported(JobState.FAILED, "cut \ud83d");

    assertThat(Codec.decode(Codec.encode(outcome), AttemptOutcome.class).reason())
        .isEqualTo("cut \ufffd");
  }

  @Test
  void damagedBytesAreNoEnvelopeAndNeverThrow() {
    PeerMessage offer =
        new PeerMessage.Offer(
            new Assignment(RUN, "lab", JobSpec.command("true").id("j").build(), 1),
            1,
            1,
            null,
            null);
    byte[] whole =
        Codec.encode(
            new SessionFrame(
                List.of(offer, new PeerMessage.Forget(RUN)), 1, 2, 3, 4, 5, 6, 7, null));
    Random random = new Random(1);
    int read = 0;
    for (int round = 0; round < 5_000; round++) {
      byte[] damaged =
          Arrays.copyOf(whole, round % 5 == 0 ? 1 + random.nextInt(whole.length) : whole.length);
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt();
      read += EnvelopeDecoder.decode(damaged).isPresent() ? 1 : 0;
    }

    assertThat(read).isBetween(1, 4_999);
  }

  private static PeerMessage read(String json) throws IOException {
    return Codec.decode(
        UNTYPED.writeValueAsBytes(Wire.mapper().readTree(json.replace('\'', '"'))),
        PeerMessage.class);
  }
}
