package dev.edgewise.node.drivers;

import static dev.edgewise.node.drivers.DriverRig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.edgewise.api.JobContext;
import dev.edgewise.api.JobHandler;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.core.port.Driver.Returned;
import dev.edgewise.node.drivers.DriverRig.Started;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HandlerTaskTest {
  @TempDir Path directory;
  private DriverRig rig;
  private Duration grace = Duration.ofHours(1);

  private interface Body {
    Object run(JobContext job) throws Exception;
  }

  private record Scripted(String name, Body body) implements JobHandler {
    @Override
    public Object run(JobContext job) throws Exception {
      return body.run(job);
    }
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aHandlerSeesItsJobAndItsResultAndLogAreKept() {
    Started job =
        start(
            context -> {
              context.log("working");
              return List.of(context.jobId(), context.attempt(), context.node(), context.payload());
            });

    assertThat(job.ending())
        .isEqualTo(new Returned(Wire.tree(List.of("job-1", 2, "north", Map.of("n", 1)))));
    assertThat(job.log()).isEqualTo("working\n");
  }

  @Test
  void aHandlerFindsItsInputsAndLeavesOutputsInItsDirectory() throws IOException {
    open(
        context ->
            Files.copy(context.directory().resolve("in"), context.directory().resolve("out"))
                != null);

    rig.start(
            JobSpec.handler("scripted").output("out"),
            inputs -> Files.writeString(inputs.resolve("in"), "given"))
        .ending();

    assertThat(rig.outputs).containsExactly(Map.entry("out", "given"));
    assertThat(rig.settings.workDir()).isEmptyDirectory();
  }

  @Test
  void usageCountsAHandlersProcessorTime() {
    Started job =
        start(
            context -> {
              while (true) {
                context.checkpoint();
              }
            });

    eventually()
        .until(
            job::usage,
            used -> used.processorTime() != null && used.processorTime().toMillis() > 100);
    assertThat(job.usage().memory()).isNull();
  }

  @Test
  void aHandlerCannotChangeTheSubmittedPayload() {
    open(context -> ((ObjectNode) context.payload()).put("n", 2));
    JobSpec.Builder spec = JobSpec.handler("scripted").payload(Map.of("n", 1));

    assertThat(rig.start(spec).ending()).isEqualTo(new Returned(Wire.tree(Map.of("n", 2))));
    assertThat(spec.build().payload()).isEqualTo(Wire.tree(Map.of("n", 1)));
  }

  @Test
  void aPauseHoldsAHandlerAtItsCheckpointAndEachPauseIsConfirmed() throws InterruptedException {
    AtomicLong steps = new AtomicLong();
    Started job =
        start(
            context -> {
              while (true) {
                steps.incrementAndGet();
                context.checkpoint();
              }
            });
    eventually().until(() -> steps.get() > 0);

    for (int i = 0; i < 100; i++) {
      job.task.resume();
      job.pauseAndWait();
    }
    long whenPaused = steps.get();
    rig.start(JobSpec.handler("absent")).ending();
    assertThat(steps).hasValue(whenPaused);

    job.task.resume();
    eventually().until(() -> steps.get() > whenPaused);
    job.pauseAndWait();
    job.task.stop();
    assertThat(job.ending()).isEqualTo(new Failed("stopped"));
  }

  @Test
  void stopInterruptsABlockedHandler() {
    Started job =
        start(
            context -> {
              context.log("blocking");
              new CountDownLatch(1).await();
              return null;
            });
    eventually().until(() -> !job.log().isEmpty());

    job.task.stop();

    assertThat(job.ending()).isEqualTo(new Failed("stopped"));
    assertThat(job.log()).isEqualTo("blocking\n");
  }

  @Test
  void aHandlerThatIgnoresTheInterruptIsAbandonedAfterTheGrace() {
    grace = Duration.ofMillis(50);
    Semaphore release = new Semaphore(0);
    Started job =
        start(
            context -> {
              context.log("deaf");
              release.acquireUninterruptibly();
              return null;
            });
    eventually().until(() -> !job.log().isEmpty());

    job.task.stop();

    assertThat(job.ending()).isEqualTo(new Failed("the handler ignored its interrupt"));
    release.release();
  }

  @Test
  void aHandlerThatLeaksTooManyThreadsIsRefusedUntilTheyEnd() {
    grace = Duration.ofMillis(1);
    Semaphore release = new Semaphore(0);
    Started first =
        start(
            context -> {
              context.log("deaf");
              release.acquireUninterruptibly();
              return null;
            });
    for (int i = 0; i < 64; i++) {
      Started job = i == 0 ? first : rig.start(JobSpec.handler("scripted"));
      eventually().pollInterval(Duration.ofMillis(1)).until(() -> !job.log().isEmpty());
      job.task.stop();
      assertThat(job.ending()).isEqualTo(new Failed("the handler ignored its interrupt"));
    }

    assertThat(((Failed) rig.start(JobSpec.handler("scripted")).ending()).reason())
        .contains("64 calls");
    release.release(1_000);
    eventually().until(() -> !(rig.start(JobSpec.handler("scripted")).ending() instanceof Failed));
  }

  @Test
  void aThrowGivesAShortReasonAndPutsItsTraceInTheLog() {
    Started job =
        start(
            context -> {
              throw new AssertionError("no camera" + "!".repeat(5_000));
            });

    assertThat(((Failed) job.ending()).reason()).contains("no camera").hasSizeLessThan(400);
    assertThat(job.log()).contains("AssertionError: no camera", "\tat dev.edgewise");
  }

  @Test
  void aResultPastTheSizeLimitFailsTheAttempt() {
    assertThat(start(context -> "x".repeat(Wire.MAX_REQUEST_BYTES)).ending())
        .isEqualTo(new Failed("the result is larger than 1MiB as JSON"));
  }

  @Test
  void aResultThatContainsItselfFailsAsTooDeep() {
    List<Object> outer = new ArrayList<>();
    outer.add(List.of(outer));

    assertThat(start(context -> outer).ending())
        .isEqualTo(new Failed("the result is nested more than 64 deep"));
  }

  @Test
  void anUnknownHandlerIsNamed() {
    open(context -> null);

    assertThat(rig.start(JobSpec.handler("resize")).ending())
        .isEqualTo(new Failed("this node has no handler 'resize'"));
  }

  @Test
  void builtInHandlersEchoAndWorkWithoutLeavingALogFile() throws InterruptedException {
    rig = new DriverRig(directory, Handlers.load(directory.resolve("absent"), 1e7), grace);

    assertThat(rig.start(JobSpec.handler("edgewise.echo").payload(List.of(1))).ending())
        .isEqualTo(new Returned(Wire.tree(List.of(1))));
    // Only the node's speed lets a day's work finish here.
    assertThat(rig.start(timedWork("1d")).ending()).isEqualTo(new Returned(null));
    Started endless = rig.start(timedWork("9999999d"));
    endless.pauseAndWait();
    assertThat(endless.hasEnded()).isFalse();
    assertThat(directory.resolve("logs")).isEmptyDirectory();
    assertThat(((Failed) rig.start(timedWork("soon")).ending()).reason())
        .contains("'soon' is not a duration");
  }

  private static JobSpec.Builder timedWork(String work) {
    return JobSpec.handler("edgewise.timed-work").payload(Map.of("work", work));
  }

  private void open(Body body) {
    rig = new DriverRig(directory, new Handlers(List.of(new Scripted("scripted", body))), grace);
  }

  private Started start(Body body) {
    open(body);
    return rig.start(JobSpec.handler("scripted").payload(Map.of("n", 1)));
  }
}
