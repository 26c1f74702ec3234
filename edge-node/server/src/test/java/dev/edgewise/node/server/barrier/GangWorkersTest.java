package dev.edgewise.node.server.barrier;

import static dev.edgewise.node.server.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.Addresses;
import dev.edgewise.node.server.TestNode;
import io.vertx.core.Future;
import io.vertx.core.eventbus.DeliveryOptions;
import io.vertx.core.eventbus.Message;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GangWorkersTest {
  @TempDir static Path directory;
  private static TestNode north;
  private static TestNode south;

  @BeforeAll
  static void startASite() {
    north = TestNode.start(directory, "north", "gpus: [4, 6]");
    south = TestNode.start(directory, "south", "slots: 1", north.joinSetting());
    north.awaitUp(2);
    south.awaitUp(2);
  }

  @AfterAll
  static void stop() {
    south.close();
    north.close();
  }

  @Test
  void workersGetTorchrunsVariables() {
    Job job =
        south.finished(
            south
                .submit(
                    shell(
                            "echo $RANK/$WORLD_SIZE $LOCAL_RANK/$LOCAL_WORLD_SIZE [$CUDA_VISIBLE_DEVICES] $MASTER_ADDR:$MASTER_PORT")
                        .workers(3))
                .id());

    List<String> lines = logs(job).lines().toList();
    String master = lines.get(0).substring(lines.get(0).lastIndexOf(' ') + 1);
    assertThat(job.workerNodes()).containsExactly("north", "north", "south");
    assertThat(master).matches("127\\.0\\.0\\.1:\\d+");
    assertThat(lines)
        .containsExactly(
            "0/3 0/2 [4,6] " + master, "1/3 1/2 [4,6] " + master, "2/3 0/1 [] " + master);
  }

  @Test
  void jobWithoutGpusSeesNoneWhateverItsEnvSays() {
    JobSpec.Builder job =
        shell("echo [${CUDA_VISIBLE_DEVICES-unset}] [${HIP_VISIBLE_DEVICES-unset}]")
            .env("CUDA_VISIBLE_DEVICES", "4")
            .env("HIP_VISIBLE_DEVICES", "4");

    assertThat(logs(north.finished(north.submit(job.require("node", "north")).id())))
        .isEqualTo("[] [unset]\n");
    assertThat(logs(north.finished(north.submit(job.require("node", "south")).id())))
        .isEqualTo("[4] [4]\n");
  }

  @Test
  void jobWithGpusKeepsTheVariablesAndTheBarrierOfAGangOfOne() throws IOException {
    Path stop = directory.resolve("stop-alone");
    Job job =
        south.submit(
            shell(
                    "echo $RANK/$WORLD_SIZE $CUDA_VISIBLE_DEVICES $EDGEWISE_BARRIER_TOKEN; until [ -e "
                        + stop
                        + " ]; do sleep 0.05; done")
                .gpus(2));
    eventually(() -> assertThat(logs(job)).startsWith("0/1 4,6 ").endsWith("\n"));

    assertThat(arrive(logs(job).strip().substring(8), "{\"step\": 0, \"value\": 7}").text())
        .isEqualTo("{\"step\":0,\"values\":[7]}");
    Files.createFile(stop);
    assertThat(south.finished(job.id()))
        .extracting(Job::state, Job::node)
        .containsExactly(JobState.SUCCEEDED, "north");
  }

  @Test
  void gangThatCanNeverFitIsRefusedAtOnce() {
    TestNode.Answer answer =
        south.post("/v1/jobs", "{\"command\": [\"true\"], \"workers\": 3, \"gpus\": 1}");

    assertThat(answer.status()).isEqualTo(400);
    assertThat(answer.detail()).contains("room for 2 of its 3 workers", "south has no GPUs");
  }

  @Test
  void oneFailingWorkerEndsThemAll() {
    Job job =
        north.finished(
            north.submit(shell("[ $RANK = 2 ] && exit 7; exec sleep 600").workers(3)).id());

    assertThat(job)
        .extracting(Job::state, Job::exitCode, Job::reason)
        .containsExactly(JobState.FAILED, 7, "worker 2 on south: exit code 7");
    eventually(
        () ->
            assertThat(north.get("/v1/nodes").json().findValuesAsText("running"))
                .containsOnly("0"));
  }

  @Test
  void barrierGathersValuesOverHttpAndTheBus() throws IOException {
    Path stop = directory.resolve("stop");
    Job job =
        north.submit(
            shell(
                    "echo $EDGEWISE_BARRIER_TOKEN; until [ -e "
                        + stop
                        + "$RANK ]; do sleep 0.05; done")
                .workers(3));
    eventually(() -> assertThat(logs(job).lines()).hasSize(3));
    List<String> tokens = logs(job).lines().toList();

    Future<Message<JsonObject>> overTheBus =
        south
            .node
            .vertx()
            .eventBus()
            .request(
                Addresses.on("south", Addresses.BARRIER),
                new JsonObject().put("step", 5).put("value", "c"),
                new DeliveryOptions()
                    .addHeader(Addresses.AUTHORIZATION, "Bearer " + tokens.get(2)));
    CompletableFuture<TestNode.Answer> first =
        CompletableFuture.supplyAsync(
            () -> arrive(tokens.get(0), "{\"step\": 5, \"value\": [1.5]}"));
    String passed = "{\"step\":5,\"values\":[[1.5],null,\"c\"]}";
    assertThat(arrive(tokens.get(1), "{\"step\": 5}").text()).isEqualTo(passed);
    assertThat(first.join().text()).isEqualTo(passed);
    assertThat(overTheBus.await().body().encode()).isEqualTo(passed);

    assertThat(arrive(tokens.get(1), "{\"step\": 5}").text()).isEqualTo(passed);
    assertThat(arrive(tokens.get(1), "{\"step\": 4}").detail()).contains("steps must rise");
    assertThat(arrive(TestNode.TOKEN, "{\"step\": 6}").status()).isEqualTo(403);
    assertThat(north.send("GET", "/v1/jobs", "", tokens.get(0)).status()).isEqualTo(403);
    Files.createFile(Path.of(stop + "2"));
    assertThat(arrive(tokens.get(0), "{\"step\": 6}").detail()).contains("worker 2 has ended");
    north.send("DELETE", "/v1/jobs/" + job.id(), "", TestNode.TOKEN);
    eventually(
        () -> assertThat(north.send("GET", "/v1/jobs", "", tokens.get(0)).status()).isEqualTo(401));
  }

  @Test
  void pageRankExampleAgreesWithASingleProcess() throws IOException, InterruptedException {
    assumeTrue(
        System.getenv("CI") != null
            || new ProcessBuilder("sh", "-c", "command -v python3").start().waitFor() == 0,
        "python3 is not installed");
    Path script = Path.of("../../examples/pagerank/pagerank.py").toAbsolutePath();
    assertThat(
            new ProcessBuilder("python3", script.toString())
                .directory(directory.toFile())
                .start()
                .waitFor())
        .isZero();
    String upload =
        south.post("/v1/objects", Files.readString(script)).json().get("sha256").asText();

    Job job =
        south.finished(
            south
                .submit(
                    JobSpec.command("python3", "p.py")
                        .input(new JobInput("p.py", null, upload, false))
                        .output("ranks.txt")
                        .workers(3))
                .id());

    assertThat(job.state()).as(logs(job)).isEqualTo(JobState.SUCCEEDED);
    double[] alone = numbers(Files.readString(directory.resolve("ranks.txt")));
    assertThat(DoubleStream.of(alone).sum()).isCloseTo(1, within(1e-9));
    assertThat(numbers(south.get("/v1/jobs/" + job.id() + "/outputs/ranks.txt").text()))
        .containsExactly(alone, within(1e-12));
  }

  private static double[] numbers(String lines) {
    return lines.lines().mapToDouble(Double::parseDouble).toArray();
  }

  private static TestNode.Answer arrive(String token, String body) {
    return north.send("POST", "/v1/barrier", body, token);
  }

  private static String logs(Job job) {
    return north.get("/v1/jobs/" + job.id() + "/logs").text();
  }

  private static JobSpec.Builder shell(String script) {
    return JobSpec.command("sh", "-c", script);
  }
}
