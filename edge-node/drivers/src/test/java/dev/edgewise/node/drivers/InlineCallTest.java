package dev.edgewise.node.drivers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobContext;
import dev.edgewise.api.JobHandler;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.core.port.Driver.Failed;
import dev.edgewise.node.core.port.Driver.Returned;
import dev.edgewise.node.drivers.DriverRig.Started;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InlineCallTest {
  @TempDir Path directory;
  private DriverRig rig;

  private interface Body {
    Object run(JobContext job) throws Exception;
  }

  private record Quick(String name, Body body) implements JobHandler {
    @Override
    public Object run(JobContext job) throws Exception {
      return body.run(job);
    }

    @Override
    public boolean isNonBlocking() {
      return true;
    }
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void runsOnTheThreadThatStartsItAndKeepsItsResultAndLog() {
    Started job =
        start(
            JobSpec.handler("quick").payload(7),
            context -> {
              context.log("working");
              return List.of(Thread.currentThread().getName(), context.jobId(), context.payload());
            });

    assertThat(job.ending())
        .isEqualTo(new Returned(Wire.tree(List.of(Thread.currentThread().getName(), "job-1", 7))));
    assertThat(job.log()).isEqualTo("working\n");
  }

  @Test
  void whatItThrowsFailsTheAttemptAndIsLogged() {
    Started job = start(JobSpec.handler("quick"), JobContext::directory);

    assertThat(((Failed) job.ending()).reason()).contains("has a directory only if");
    assertThat(job.log()).contains("IllegalStateException", "\tat ");
  }

  @Test
  void itsLogHasALimit() {
    Started job =
        start(
            JobSpec.handler("quick"),
            context -> {
              IntStream.range(0, 1_000).forEach(line -> context.log("x".repeat(999)));
              return null;
            });

    assertThat(job.ending()).isEqualTo(new Returned(null));
    assertThat(job.log()).hasSizeBetween(65_536, 66_000).contains("output truncated");
  }

  @Test
  void jobWithFilesOrALargePayloadGetsAThread() {
    Started writing =
        start(
            JobSpec.handler("quick").output("out"),
            context -> {
              String thread = Thread.currentThread().getName();
              Files.writeString(context.directory().resolve("out"), thread);
              return thread;
            });
    Started large = rig.start(JobSpec.handler("quick").payload("x".repeat(40_000)));

    writing.ending();
    assertThat(rig.outputs.get("out")).startsWith("edgewise-job");
    assertThat(((Returned) large.ending()).result().asText()).startsWith("edgewise-job");
  }

  private Started start(JobSpec.Builder job, Body body) {
    rig =
        new DriverRig(
            directory, new Handlers(List.of(new Quick("quick", body))), Duration.ofHours(1));
    return rig.start(job);
  }
}
