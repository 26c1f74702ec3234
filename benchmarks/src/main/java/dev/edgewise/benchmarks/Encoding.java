package dev.edgewise.benchmarks;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.node.model.codec.Codec;
import dev.edgewise.node.model.peer.Envelope;
import dev.edgewise.node.model.peer.PeerMessage;
import dev.edgewise.node.model.peer.SessionFrame;
import dev.edgewise.node.model.run.Assignment;
import dev.edgewise.node.model.run.AttemptOutcome;
import dev.edgewise.node.model.run.RunId;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.infra.Blackhole;

/**
 * Encodes and decodes the two frames that carry one job: its offer, and its outcome.
 *
 * <p>They take 363 bytes and 13.6 µs as CBOR, 910 bytes and 12.6 µs as JSON, and 224 bytes and 3.1
 * µs in a trial schema of Protocol Buffers. Nodes use CBOR because that saving is under 3% of a
 * no-op job, and would need a second definition of every record.
 */
@OutputTimeUnit(TimeUnit.NANOSECONDS)
public class Encoding extends Microbenchmark {
  private static final ObjectMapper JSON = Codec.legacyJson();
  private static final RunId RUN = new RunId("north-1", 1_893_543_264_339_259L, 1);
  private static final JobSpec JOB =
      JobSpec.command("detect", "--frame", "17")
          .id("frame-17")
          .weight(5)
          .estimate(Duration.ofMillis(200))
          .build();
  private static final AttemptOutcome OUTCOME =
      new AttemptOutcome(
          JobState.SUCCEEDED,
          0,
          null,
          null,
          1,
          Instant.parse("2030-01-02T00:14:24.339259Z"),
          Duration.ofNanos(203_417_000),
          0,
          List.of(),
          null);
  static final List<SessionFrame> FRAMES =
      Stream.of(
              new PeerMessage.Offer(
                  new Assignment(RUN, "default", JOB, 1),
                  RUN.job(),
                  200_000,
                  new PeerMessage.Rival(1_250_000),
                  null),
              new PeerMessage.Finished(RUN, OUTCOME))
          .map(
              message ->
                  new SessionFrame(
                      List.of(message),
                      RUN.job() << 10,
                      RUN.job() << 10,
                      900,
                      899,
                      86_500_000_000L,
                      86_499_990_000L,
                      150,
                      null))
          .toList();

  @Benchmark
  public void cbor(Blackhole sink) {
    FRAMES.forEach(frame -> sink.consume(Codec.decode(Codec.encode(frame), Envelope.class)));
  }

  @Benchmark
  public void json(Blackhole sink) throws IOException {
    for (SessionFrame frame : FRAMES) {
      sink.consume(JSON.readValue(JSON.writeValueAsBytes(frame), Envelope.class));
    }
  }
}
