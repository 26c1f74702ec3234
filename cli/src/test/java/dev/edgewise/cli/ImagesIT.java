package dev.edgewise.cli;

import static dev.edgewise.cli.Installation.patiently;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobOutput;
import dev.edgewise.api.JobState;
import dev.edgewise.cli.Installation.Result;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs in images, through a real Podman. */
class ImagesIT {
  private static final String IMAGE = "localhost/busybox:1";

  @TempDir Path scratch;
  private Installation edgewise;
  private PodmanRig podman;
  private OwnCgroups cgroups;

  @BeforeEach
  void install() throws Exception {
    StartedNode.needsRootAnd("podman", "busybox", "docker-registry", "bwrap");
    edgewise = new Installation(scratch);
    podman = new PodmanRig(edgewise, scratch);
    cgroups = new OwnCgroups();
  }

  @AfterEach
  void stop() throws IOException {
    if (edgewise != null) {
      podman.close();
      edgewise.close();
      cgroups.close();
    }
  }

  private StartedNode start(String name, String settings) throws IOException {
    List<String> prefix = new ArrayList<>(cgroups.delegatedTo("root"));
    prefix.addAll(podman.store(name));
    return StartedNode.start(edgewise, prefix, scratch, name, settings);
  }

  private static Result run(StartedNode node, String id, String script, String... flags)
      throws Exception {
    return inImage(node, "run", id, script, flags);
  }

  private static Result inImage(
      StartedNode node, String verb, String id, String script, String... flags) throws Exception {
    return node.verb(
        Stream.of(
                Stream.of(verb, "--id", id, "--image", IMAGE),
                Stream.of(flags),
                Stream.of("sh", "-c", script))
            .flatMap(words -> words)
            .toArray(String[]::new));
  }

  private void assertNothingIsLeftBy(String store) throws Exception {
    assertThat(podman.shell(store, "podman ps --all --quiet").out()).isEmpty();
    assertThat(cgroups.beneath()).isEmpty();
    assertThat(requireNonNullElse(new File("/sys/fs/cgroup/unified").list(), new String[0]))
        .noneMatch(name -> name.contains("-" + store + "-"));
  }

  @Test
  void functionInAnImageAnswersAndItsContainerDoesNotOutliveTheNode() throws Exception {
    Path script =
        Files.writeString(
            scratch.resolve("script"),
            "#!/bin/sh\nprintf 'Content-Type: text/plain\\r\\n\\r\\n%s' $FROM_IMAGE\n");
    Files.setPosixFilePermissions(script, PosixFilePermissions.fromString("rwxr-xr-x"));
    podman.importBusyBox("gate", IMAGE);
    StartedNode node = start("gate", "slots: 1");
    node.verb(
            "function",
            "deploy",
            "f",
            "--image",
            IMAGE,
            "--input",
            "cgi-bin/index.cgi=" + script,
            "--",
            "sh",
            "-c",
            "exec httpd -f -p 127.0.0.1:$PORT")
        .succeeded();

    assertThat(node.verb("call", "f").succeeded().out()).isEqualTo("yes");

    node.crash();
    patiently().until(() -> podman.shell("gate", "podman ps --quiet").out().isEmpty());
    start("gate", "slots: 1").close();
    assertNothingIsLeftBy("gate");
  }

  @ParameterizedTest
  @ValueSource(strings = {"basic", "sandbox"})
  void jobInAnImageHasItsFilesVariablesLogAndExitCode(String level) throws Exception {
    Path input = Files.writeString(scratch.resolve("in"), "frame\n");
    try (StartedNode node = start("gate", "slots: 2\nisolation: " + level)) {
      // After the node has listed its images, as when a user builds one and runs it at once.
      podman.importBusyBox("gate", IMAGE);

      Result job =
          run(
              node,
              "j",
              "cp in copy; ln -s $PWD/copy out; echo \"$FROM_IMAGE $ONE $KEY $EDGEWISE_JOB_ID $JAVA_HOME\"; echo err >&2; ls /usr 2>&-; exit 125",
              "--input",
              input.toString(),
              "--output",
              "out",
              "-e",
              "ONE= #a=b ",
              "-e",
              "KEY=two\nlines");
      Result gang = run(node, "g", "echo $RANK of $WORLD_SIZE", "--workers", "2");

      assertThat(job.exitCode()).as(job.err()).isEqualTo(125);
      assertThat(job.out()).contains("yes  #a=b  two\nlines j \n", "err\n").doesNotContain("bin");
      assertThat(node.job("j").produced())
          .singleElement()
          .extracting(JobOutput::size)
          .isEqualTo(6L);
      assertThat(node.job("j").peakMemory().bytes()).isPositive();
      assertThat(node.job("j").cpuTime()).isPositive();
      assertThat(gang.succeeded().out()).contains("0 of 2");
      assertThat(node.verb("run", "--image", IMAGE, "absent").exitCode()).isEqualTo(127);
      assertThat(run(node, "p", "true", "-e", "LD_PRELOAD=a\nb").err())
          .contains("LD_PRELOAD must be one short line");
    }
    assertNothingIsLeftBy("gate");
  }

  @Test
  void limitsHoldInAnImage() throws Exception {
    podman.importBusyBox("gate", IMAGE);
    try (StartedNode node =
        start(
            "gate",
            "isolation: sandbox\nsandbox: {network: false}\nlimits: {processes: 32, workDir: 8MiB}")) {
      run(node, "memory", "dd if=/dev/zero of=/dev/null count=1 bs=800M", "--memory", "16MiB");
      run(node, "forks", "for i in $(seq 200); do sleep 600 & done");
      run(node, "disk", "dd if=/dev/zero of=big bs=1M count=500; sleep 600");
      Result view =
          run(
              node,
              "view",
              "id -u; ls /sys/class/net; touch /x 2>&-; touch /tmp/x && ls /x /tmp/x 2>&-");

      assertThat(node.job("memory").reason()).contains("memory limit of 16MiB", "peak");
      assertThat(node.job("forks").reason()).contains("limits.processes");
      assertThat(node.job("disk").reason()).contains("limits.workDir", "peak");
      assertThat(view.out()).isEqualTo("65534\nlo\n/tmp/x\n");
    }
    assertNothingIsLeftBy("gate");
  }

  @Test
  void containerIsPausedResumedCancelledAndRemovedAfterACrash() throws Exception {
    podman.importBusyBox("gate", IMAGE);
    // With fairness, the paused job would run for a twentieth of the time.
    StartedNode node = start("gate", "slots: 1\nfairness: 0\ntimeouts: {killAfter: 10m}");
    String statuses = "podman ps --all --format '{{.State}}'";
    inImage(
        node,
        "submit",
        "long",
        "trap 'echo tidy; exit' TERM; echo up; sleep 600 & wait",
        "--estimate",
        "1h");
    node.awaitLog("long", "up");
    inImage(
        node,
        "submit",
        "urgent",
        "echo up; exec sleep 600",
        "--weight",
        "1000",
        "--estimate",
        "1m");
    node.awaitLog("urgent", "up");
    node.await("long", JobState.PAUSED);
    assertThat(podman.shell("gate", statuses).out()).containsIgnoringCase("paused");

    node.verb("cancel", "urgent").succeeded();
    node.await("long", JobState.RUNNING);
    patiently()
        .until(
            () -> podman.shell("gate", statuses).out(),
            states -> states.matches("(?i)(up|running).*\n"));
    node.verb("cancel", "long").succeeded();
    node.awaitLog("long", "tidy");
    inImage(
        node,
        "submit",
        "steps",
        "sh -c 'trap \"echo tidy; exit\" TERM; echo up; sleep 600 & wait'; echo next step");
    node.awaitLog("steps", "up");
    node.verb("cancel", "steps").succeeded();
    patiently().until(() -> podman.shell("gate", statuses).out().isEmpty());
    assertThat(node.verb("logs", "steps").out()).contains("tidy").doesNotContain("next step");

    inImage(node, "submit", "paused", "echo up; exec sleep 600", "--estimate", "1h");
    node.awaitLog("paused", "up");
    inImage(
        node,
        "submit",
        "running",
        "echo up; exec sleep 600",
        "--weight",
        "1000",
        "--estimate",
        "1m");
    node.awaitLog("running", "up");
    node.crash();
    start("gate", "").close();

    assertNothingIsLeftBy("gate");
  }

  @Test
  void ourDockerfileBuildsAndItsNodeRunsAJob() throws Exception {
    podman.importJava("builder", "localhost/java");
    Path context = Files.createDirectories(scratch.resolve("context/cli/target"));
    Path archive = Path.of(System.getProperty("edgewise.archive"));
    Files.copy(archive, context.resolve(archive.getFileName()));
    Files.copy(Path.of("../Dockerfile"), scratch.resolve("context/Dockerfile"));
    String limits = "--ulimit nofile=4096:4096 --ulimit nproc=4096:4096";
    podman.shell(
        "builder",
        "podman build --isolation chroot --network host --pull-never --from localhost/java -t edgewise %s context"
            .formatted(limits));

    List<String> line = new ArrayList<>(cgroups.delegatedTo("root"));
    line.addAll(podman.store("builder"));
    line.addAll(
        List.of(
            "sh",
            "-c",
            "exec podman run --name node --network none --cgroups no-conmon --cgroup-parent node %s edgewise"
                .formatted(limits)));
    Installation.Running node = edgewise.startProgram(Map.of(), line);
    patiently().until(() -> node.err().contains("is ready") || !node.process().isAlive());

    assertThat(node.err()).contains("is ready");
    assertThat(podman.shell("builder", "podman exec node edgewise run echo hi").out())
        .isEqualTo("hi\n");
  }

  @Test
  void secretReachesAContainerAndNoArgument() throws Exception {
    podman.importBusyBox("gate", IMAGE);
    try (StartedNode node = start("gate", "isolation: sandbox")) {
      edgewise.environment.put("EDGEWISE_URL", node.url());
      edgewise
          .script(
              "printf hunter2 | \"$0\" secret put short && printf 'hunter2\\nmore' | \"$0\" secret put long")
          .succeeded();

      inImage(
          node,
          "submit",
          "j",
          "echo \"$A $B\" | tr a-z A-Z; exec sleep 600",
          "--secret",
          "A=short",
          "--secret",
          "B=long");

      node.awaitLog("j", "HUNTER2 HUNTER2\nMORE");
      assertThat(edgewise.script("ps -eww -o args").out())
          .contains("--env=B")
          .doesNotContain("hunter2");
      node.verb("cancel", "j").succeeded();
    }
  }

  @Test
  void nodesPullOnlyFromTheirRegistriesAndJobsGoWhereTheImageIs() throws Exception {
    String registry = podman.startRegistry();
    String image = registry + "/team/app:1";
    podman.importBusyBox("builder", image);
    podman.shell("builder", "podman push --tls-verify=false " + image);
    int port = PodmanRig.freePort();
    String pulls = "images: {registries: ['%s/team']}\n".formatted(registry);
    try (StartedNode north = start("north", pulls + "clusterPort: " + port);
        StartedNode south = start("south", pulls + "join: ['127.0.0.1:%d']".formatted(port))) {
      patiently().until(() -> north.verb("nodes").out().split(" up ", -1).length == 3);

      south.verb("run", "--require", "node=south", "--image", image, "true").succeeded();
      north.verb("run", "--id", "second", "--image", image, "true").succeeded();

      assertThat(north.job("second").node()).isEqualTo("south");
      assertThat(podman.shell("north", "podman images --quiet").out()).isEmpty();
      assertThat(north.verb("run", "--image", registry + "/team/absent", "true").err())
          .contains("could not pull", "/team/absent");
      assertThat(north.verb("run", "--image", registry + "/other/app", "true").err())
          .contains("may not pull it (images.registries)");
      assertThat(north.verb("run", "--image", "localhost/absent", "true").err())
          .contains("has no image localhost/absent:latest");
    }
  }
}
