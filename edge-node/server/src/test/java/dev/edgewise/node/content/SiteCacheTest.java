package dev.edgewise.node.content;

import static dev.edgewise.node.content.CachingNode.CHUNK;
import static dev.edgewise.node.content.CachingNode.checking;
import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Two real nodes of one site, of which {@code a} owns the policy. */
@Timeout(240)
class SiteCacheTest {
  @TempDir Path home;

  @Tag("slow")
  @Test
  void nodesShareCopiesAndOutliveEachOther() throws IOException {
    try (MockOrigin origin = new MockOrigin();
        CachingNode a = CachingNode.start(home, "a", origin, "16MiB");
        CachingNode b = CachingNode.start(home, "b", origin, "16MiB", a.api().joinSetting())) {
      a.api().awaitUp(2);
      b.api().awaitUp(2);
      MockOrigin.Resource model =
          origin
              .serve("/open/model", 3 * CHUNK)
              .with("ETag", "\"1\"")
              .with("Cache-Control", "max-age=3600");

      relaysWithoutStoring(a, b, model);
      pricesTheTransfer(a, model);
      staleEntryFallsBackToTheOrigin(a, b, model);
      String job = outputsTravelHome(a, b, origin.bytes(2 * CHUNK + 1));

      eventually(
          () ->
              assertThat(a.api().post("/v1/nodes/a/drain", "").json().get("done").asBoolean())
                  .isTrue());
      a.api().close();
      model.answers.clear();
      b.expect(model, 1);
      assertThat(b.get("/v1/jobs/" + job + "/outputs/out").body()).hasSize(2 * CHUNK + 1);

      b.api().close();
      try (CachingNode again = CachingNode.start(home, "b", origin, "16MiB")) {
        again.expect(model, 1);
        assertThat(model.answers).isEmpty();
        inputInUseOutlivesItsEviction(again, origin, model);
      }
    }
  }

  @Test
  void standbyStoresNothingOfAnObjectThatIsDamagedAtItsHome() throws IOException {
    try (MockOrigin origin = new MockOrigin();
        CachingNode a = CachingNode.start(home, "a", origin, "16MiB");
        CachingNode b = CachingNode.start(home, "b", origin, "16MiB", a.api().joinSetting())) {
      String damaged = a.upload(origin.bytes(100));
      String sound = a.upload(origin.bytes(5 * CHUNK + 1));
      String empty = a.upload(new byte[0]);
      Files.write(
          objectsOf(a).filter(file -> file.endsWith(damaged)).findAny().orElseThrow(),
          new byte[100]);

      a.api()
          .submit(
              JobSpec.command("true")
                  .require("node", "absent")
                  .input(JobInput.uploaded("damaged", damaged))
                  .input(JobInput.uploaded("sound", sound))
                  .input(JobInput.uploaded("empty", empty)));

      eventually(
          () ->
              assertThat(objectsOf(b).map(file -> file.getFileName().toString()))
                  .containsExactlyInAnyOrder(sound, empty));
    }
  }

  private static Stream<Path> objectsOf(CachingNode node) {
    return Stream.of(node.dataDirectory().resolve("objects").toFile().listFiles(File::isDirectory))
        .flatMap(tenant -> Stream.of(tenant.listFiles()))
        .map(File::toPath);
  }

  private static void relaysWithoutStoring(
      CachingNode a, CachingNode b, MockOrigin.Resource model) {
    b.expect(model, 2);
    a.expect(model, 2);

    assertThat(model.bytesSent).hasValue(6L * CHUNK);
    assertThat(List.of(b.served("bypass"), b.served("fetch"), a.served("relay")))
        .containsExactly(3L, 3L, 6L);
    assertThat(a.metric("stored_bytes")).isZero();
  }

  private static void pricesTheTransfer(CachingNode a, MockOrigin.Resource model) {
    eventually(
        () -> {
          Job job = a.run(checking(model, JobInput.url(model.url)).estimate(Duration.ofMillis(10)));
          assertThat(job)
              .extracting(Job::state, Job::node)
              .containsExactly(JobState.SUCCEEDED, "b");
        });
  }

  private static void staleEntryFallsBackToTheOrigin(
      CachingNode a, CachingNode b, MockOrigin.Resource model) throws IOException {
    Files.delete(b.chunkFile(model, null, 2));
    model.bytesSent.set(0);

    a.expect(model, 2);

    assertThat(model.bytesSent).hasValue(CHUNK);
    assertThat(b.chunkFile(model, null, 2)).exists();
  }

  private static String outputsTravelHome(CachingNode a, CachingNode b, byte[] content) {
    Job job =
        a.run(
            JobSpec.command("sh", "-c", "tr a b < in > out")
                .require("node", "b")
                .input(JobInput.uploaded("in", a.upload(content)))
                .output("out"));

    assertThat(job.produced()).extracting(JobOutput::size).containsExactly((long) content.length);
    for (CachingNode asked : List.of(a, b)) {
      assertThat(MockOrigin.sha256(asked.get("/v1/jobs/" + job.id() + "/outputs/out").body()))
          .isEqualTo(job.produced().get(0).sha256());
    }
    return job.id();
  }

  private void inputInUseOutlivesItsEviction(
      CachingNode node, MockOrigin origin, MockOrigin.Resource model) throws IOException {
    Path gate = home.resolve("gate");
    String id =
        node.api()
            .submit(
                JobSpec.command(
                        "sh",
                        "-c",
                        "until [ -e \"$0\" ]; do sleep 0.02; done; sha256sum model",
                        gate.toString())
                    .input(JobInput.url(model.url)))
            .id();
    node.api().awaitState(id, JobState.RUNNING);

    MockOrigin.Resource favourite =
        origin.serve("/open/favourite", 20 * CHUNK).with("ETag", "\"1\"");
    eventually(
        () -> {
          node.expect(favourite, 1);
          assertThat(node.chunkFile(model, null, 0)).doesNotExist();
        });
    Files.createFile(gate);

    assertThat(node.api().finished(id).state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(node.api().get("/v1/jobs/" + id + "/logs").text()).startsWith(model.sha256());
    assertThat(node.dataDirectory().resolve("cache").toFile().list()).hasSizeLessThanOrEqualTo(16);
  }
}
