package dev.edgewise.node.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.job.JobHistory;
import dev.edgewise.node.model.job.JobRecord;
import dev.edgewise.node.model.job.PlacementDecision;
import dev.edgewise.node.model.journal.JournalRecord;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.model.peer.EnvelopeDecoder;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.peer.SessionFrame;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import dev.edgewise.node.server.service.RequestReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Whatever a node accepts comes back the same from its disk, and at a peer. */
class ReadBackTest {
  private static final int JOBS = 600;
  private static final List<String> PIECES =
      List.of(
          "a",
          "é",
          "😀",
          "\\u0000",
          "\\n",
          "\\\"",
          "\\ud800",
          "\\udc00",
          "\\ud83d\\ude00",
          "\\uffff",
          "Aa",
          "BB");
  private static final List<String> EXPONENTS =
      List.of(
          "", "e0", "e1", "E-1", "e+9", "e-7", "e308", "e999999999", "e2147483647", "e-2147483647");

  private final Random random = new Random(1);

  @TempDir Path directory;

  @Test
  void everyAcceptedJobReadsBackEqual() throws IOException, SQLException {
    List<JobRecord> accepted = new ArrayList<>();
    for (int key = 0; key < JOBS; key++) {
      byte[] request =
          job("job-" + key).getBytes(random.nextInt(4) == 0 ? StandardCharsets.UTF_16BE : UTF_8);
      try {
        JobSpec spec = RequestReader.bind(request, JobSpec.class);
        accepted.add(new JobRecord(key, "default", spec, Instant.EPOCH, JobHistory.NEW));
      } catch (EdgewiseException refusal) {
        assertThat(refusal.status()).isEqualTo(400);
      }
    }
    try (JournalFile file = Journals.open(directory)) {
      file.commit(
          accepted.stream()
              .<JournalRecord>map(job -> new JournalRecord.AddJob(job, PlacementDecision.UNKNOWN))
              .toList());
    }

    assertThat(accepted.size()).isBetween(JOBS / 3, JOBS - 1);
    assertThat(Journals.unfinished(directory)).isEqualTo(accepted);
    for (JobRecord job : accepted) {
      PeerMessage offer =
          new PeerMessage.Offer(
              new Assignment(new RunId("a", job.key(), 1), "default", job.spec(), 1),
              1,
              1,
              null,
              null);
      Envelope sent = new SessionFrame(List.of(offer), 1, 1, 0, 0, 0, 0, 0, null);
      assertThat(EnvelopeDecoder.decode(Codec.encode(sent))).as(job.id()).hasValue(sent);
    }
  }

  @Test
  void negativeRunTimeFromAClockStepReadsBack() {
    AttemptOutcome outcome =
        new AttemptOutcome(
            JobState.LOST,
            null,
            null,
            null,
            null,
            null,
            Duration.ofMillis(-3_599_500),
            0,
            List.of(),
            null);

    assertThat(Codec.decode(Codec.encode(outcome), AttemptOutcome.class)).isEqualTo(outcome);
  }

  private String job(String id) {
    if (random.nextInt(10) == 0) {
      return "{\"id\": \"%s\", \"command\": [\"a\", %s], \"memory\": \"%d.5kB\", \"timeout\": \"1.%ds\"}"
          .formatted(id, number(), random.nextInt(9_999), random.nextInt(999_999_999));
    }
    String work =
        random.nextInt(4) == 0
            ? "\"command\": [%s, %s], \"env\": {%s: %s}".formatted(text(), number(), text(), text())
            : "\"handler\": \"h\", \"payload\": " + value(2);
    return "{\"id\": \"%s\", %s, \"estimate\": \"%d.%dms\"}"
        .formatted(id, work, 1 + random.nextInt(9_999), random.nextInt(99_999));
  }

  private String value(int depth) {
    return switch (random.nextInt(depth == 0 ? 3 : 6)) {
      case 0, 1 -> number();
      case 2 -> text();
      case 3 -> "[".repeat(30) + value(depth - 1) + ", null" + "]".repeat(30);
      default -> "{" + text() + ": " + value(depth - 1) + "}";
    };
  }

  /** Often within a few digits of the longest that is let in. */
  private String number() {
    int length = random.nextBoolean() ? 1 + random.nextInt(25) : 990 + random.nextInt(11);
    StringBuilder digits = new StringBuilder("1");
    random.ints(length - 1, 0, 10).forEach(digits::append);
    if (length > 1 && random.nextBoolean()) {
      digits.insert(1 + random.nextInt(length - 1), '.');
    }
    return (random.nextBoolean() ? "-" : "") + digits + any(EXPONENTS);
  }

  /** Now and then about as long as a name may be. */
  private String text() {
    return '"'
        + (random.nextInt(8) == 0 ? "😀".repeat(12_495) : "")
        + any(PIECES)
        + any(PIECES)
        + '"';
  }

  private String any(List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
