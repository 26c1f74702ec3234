package dev.edgewise.cli.compatibility;

import static dev.edgewise.cli.compatibility.Json.assertKeeps;
import static dev.edgewise.cli.compatibility.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLEncoder;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A lone node's data directory, written by the release and opened by this build. */
class NodeDataIT extends AgainstRelease {
  private Node node;
  private Api api;
  private Answers answers;

  @ParameterizedTest
  @EnumSource
  void opensWhole(Ending ending) throws Exception {
    try (Origin origin = new Origin()) {
      node =
          rig.node(
              "solo",
              "slots: 4",
              "memory: 1GiB",
              "timeouts: {shutdown: 100ms}",
              "cache: {policy: lru-relay, origins: ['%s/']}".formatted(origin.url()));
      api = node.start(rig.released).api;
      answers = new Answers(api);
      learn();
      // A crash may lose the last seconds of learning, and a stop does not.
      node.stop();
      node.start(rig.released);
      int runsLearned = runsBehindForecast("before");
      assertThat(runsLearned).isPositive();
      assertThat(answers.note("/v1/models/uplink.roof").path("samples").asInt()).isPositive();
      String upload = api.upload("uploaded\n");
      answers.noteText("/v1/objects/" + upload, "uploaded\n");
      finishJobs(upload);
      String cached = "/v1/cache?url=" + URLEncoder.encode(origin.url() + "/file", UTF_8);
      fillCache(cached, origin);
      JsonNode lab = api.post("/v1/tokens", "{role: submit, tenant: lab, note: cameras}");
      Api asLab = api.as(lab.required("token").asText());
      asLab.submit("{id: of-lab, handler: edgewise.echo}");
      JsonNode ofLab = asLab.await("of-lab", "succeeded");
      JsonNode revoked = api.post("/v1/tokens", "role: admin");
      api.delete("/v1/tokens/" + revoked.at("/info/id").asText());
      answers.note("/v1/tokens");
      Gate gate = leaveJobsUnfinished(upload);
      int downloads = origin.downloads();

      ending.end(rig, node);
      node.start(rig.current, "--label=upgraded=yes");

      answers.assertKept();
      assertThat(api.text(cached).equals(Origin.CONTENT)).as("the cached file is whole").isTrue();
      assertThat(origin.downloads()).as("downloads from the origin").isEqualTo(downloads);
      assertKeeps("the tenant's job", ofLab, asLab.job("of-lab"));
      assertThat(asLab.status("/v1/jobs/files")).isEqualTo(404);
      assertThat(asLab.status("/v1/tokens")).isEqualTo(403);
      assertThat(api.as(revoked.required("token").asText()).status("/v1/jobs")).isEqualTo(401);
      assertUnfinishedJobsEndRight(gate);
      assertLearningGoesOn(runsLearned);
    }
  }

  private void learn() throws Exception {
    for (int run = 0; run < 3; run++) {
      api.submit("{id: lesson-%d, handler: edgewise.echo, kind: learned}".formatted(run));
      api.await("lesson-" + run, "succeeded");
    }
    try (Bridge bridge = new Bridge(node, Rig.TOKEN)) {
      bridge.attachPico();
      for (int slot = 1; slot <= 20; slot++) {
        bridge.reportPico(slot);
      }
    }
  }

  /** Asks with a job that fails, since that teaches nothing. */
  private int runsBehindForecast(String id) throws Exception {
    api.submit("{id: %s, command: ['false'], kind: learned}".formatted(id));
    api.await(id, "failed");
    return api.get("/v1/jobs/" + id + "/explain").at("/forecasts/0/run/samples").asInt();
  }

  private void assertLearningGoesOn(int runsLearned) throws Exception {
    assertThat(runsBehindForecast("after")).as("runs behind the forecast").isEqualTo(runsLearned);
    int samples = api.get("/v1/models/uplink.roof").path("samples").asInt();
    try (Bridge bridge = new Bridge(node, Rig.TOKEN)) {
      assertThat(bridge.attachPico().path("samples").asInt()).isEqualTo(samples);
    }
  }

  private void finishJobs(String upload) throws Exception {
    api.submit(
        """
        {id: files, command: [sh, -c, 'cp in out; echo $WORD'], env: {WORD: grüße}, weight: 5,
         estimate: 200ms, timeout: 1h, retries: 2, memory: 1MiB, kind: copy, stay: site,
         requires: {node: solo}, inputs: [{name: in, sha256: '%s', executable: true}],
         outputs: [out]}"""
            .formatted(upload));
    api.submit("{id: result, handler: edgewise.echo, payload: {a: [1, 2.5, null, é], b: true}}");
    api.submit("{id: failed, command: [sh, -c, 'exit 3'], retries: 1}");
    api.submit("{id: late, command: [sleep, 60], timeout: 100ms}");
    api.submit("{id: cancelled, command: ['true'], requires: {never: met}}");
    api.delete("/v1/jobs/cancelled");
    api.post("/v1/batches", "{job: {id: batch, command: ['true']}, units: 1}");
    api.submit("{id: gang, command: [sh, -c, 'echo rank $RANK'], workers: 2}");
    for (String id : List.of("files", "result", "batch.0", "gang")) {
      answers.noteJob(id, "succeeded");
    }
    answers.noteJob("failed", "failed");
    answers.noteJob("late", "timed-out");
    answers.noteJob("cancelled", "cancelled");
    answers.noteText("/v1/jobs/files/logs", "grüße\n");
    answers.noteText("/v1/jobs/files/outputs/out", "uploaded\n");
    String gangLog = api.text("/v1/jobs/gang/logs");
    assertThat(gangLog).contains("rank 0", "rank 1");
    answers.noteText("/v1/jobs/gang/logs", gangLog);
  }

  private void fillCache(String path, Origin origin) {
    eventually(
        () -> {
          int before = origin.downloads();
          api.text(path);
          assertThat(origin.downloads()).as("downloads, once it is cached").isEqualTo(before);
        });
  }

  private Gate leaveJobsUnfinished(String upload) throws Exception {
    Gate gate = new Gate(rig);
    String command = gate.command();
    api.submit("{id: running-gang, command: %s, workers: 2, retries: 1}".formatted(command));
    gate.awaitStarts("running-gang", 2);
    api.submit("{id: waiting-gang, command: %s, workers: 4}".formatted(command));
    api.submit("{id: retried, command: %s, retries: 1, memory: 600MiB}".formatted(command));
    api.submit("{id: once, command: %s}".formatted(command));
    gate.awaitStarts("retried", 1);
    gate.awaitStarts("once", 1);
    api.submit("{id: short-of-memory, command: %s, memory: 600MiB}".formatted(command));
    api.submit(
        """
        {id: waiting, command: [cat, in], requires: {upgraded: 'yes'},
         inputs: [{name: in, sha256: '%s'}]}"""
            .formatted(upload));
    api.submit("{id: still-waiting, handler: edgewise.echo, payload: [1], requires: {never: met}}");
    answers.note("/v1/jobs/still-waiting", "reason");
    assertThat(gate.starts("waiting-gang")).isEmpty();
    assertThat(gate.starts("short-of-memory")).isEmpty();
    return gate;
  }

  private void assertUnfinishedJobsEndRight(Gate gate) throws Exception {
    gate.open();
    for (String id :
        List.of("running-gang", "waiting-gang", "retried", "short-of-memory", "waiting")) {
      api.await(id, "succeeded");
    }
    api.await("once", "lost");
    assertThat(gate.starts("once")).containsExactly("1");
    assertThat(gate.starts("retried")).containsExactly("1", "2");
    assertThat(gate.starts("short-of-memory")).containsExactly("1");
    assertThat(gate.starts("running-gang")).containsExactly("1", "1", "2", "2");
    assertThat(gate.starts("waiting-gang")).containsExactly("1", "1", "1", "1");
    assertThat(api.text("/v1/jobs/waiting/logs")).isEqualTo("uploaded\n");
  }
}
