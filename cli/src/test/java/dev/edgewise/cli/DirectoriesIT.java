package dev.edgewise.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.EdgewiseClient;
import dev.edgewise.api.Job;
import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.api.JobState;
import dev.edgewise.api.internal.format.FileModes;
import dev.edgewise.api.internal.format.FileNames;
import dev.edgewise.cli.Installation.Result;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Directories and patterns as inputs and outputs, between a home and its worker. */
class DirectoriesIT {
  @TempDir Path scratch;
  private Installation edgewise;
  private StartedNode home;
  private StartedNode worker;

  @BeforeEach
  void start() throws Exception {
    edgewise = new Installation(scratch);
    home = StartedNode.start(edgewise, List.of(), scratch, "home", "slots: 0");
    Matcher join = Pattern.compile("--join ([\\d.:]+)").matcher(home.running().err());
    assertThat(join.find()).isTrue();
    worker =
        StartedNode.start(
            edgewise, List.of(), scratch, "worker", "slots: 2\njoin: ['" + join.group(1) + "']");
  }

  @AfterEach
  void stop() {
    edgewise.close();
  }

  private void write(String name, String text, String mode) throws IOException {
    Path file = scratch.resolve(name);
    Files.createDirectories(file.getParent());
    FileModes.apply(Files.writeString(file, text), mode);
  }

  private static Result shell(StartedNode node, String flags, String script) throws Exception {
    return node.verb((flags + " -- sh -ec ").replace(' ', '\n').concat(script).split("\n"));
  }

  @Test
  void filesKeepTheirPathsAndModesFromTheClientThroughTwoJobsAndBack() throws Exception {
    write("src/run", "mkdir out; cp -rp src clips out; echo x >out/é", "750");
    write("src/sub/key", "key", "400");
    write("media/a.mp4", "a", "644");
    write("media/a.txt", "", "644");

    shell(home, "submit --id one --input src --input clips=media/*.mp4 --output out/", "sh src/run")
        .succeeded();
    shell(
            home,
            "run --id two --input got=job://one/out --output got/*",
            "test -x got/src/run; test -s got/$(printf '\\303\\251')")
        .succeeded();
    Result some = worker.verb("download", "one", "--dir", "back", "--output", "out/src/sub/");

    assertThat(home.job("two").produced())
        .extracting(file -> file.name() + " " + file.mode())
        .containsExactly(
            "got/clips/a.mp4 null", "got/src/run 750", "got/src/sub/key 400", "got/é null");
    assertThat(FileModes.of(scratch.resolve("got/src/run"))).isEqualTo("750");
    assertThat(some.succeeded().out()).isEqualTo("back/out/src/sub/key\n");
    assertThat(scratch.resolve("back/out/src/sub/key")).hasContent("key");
    assertThat(shell(home, "run --input media/*.png", "true").err())
        .contains("no file that matches");
  }

  @Test
  void javaClientUploadsAndDownloadsADirectory() throws Exception {
    write("src/sub/key", "key", "600");
    Vertx vertx = Vertx.vertx();
    try {
      EdgewiseClient client = EdgewiseClient.connect(vertx, home.url(), StartedNode.TOKEN).await();
      List<JobInput> inputs = client.uploadDirectory("in", scratch.resolve("src")).await();
      Job job = client.run(JobSpec.command("true").inputs(inputs).output("in").build()).await();
      client.downloadAll(job, scratch.resolve("back")).await();
    } finally {
      vertx.close().await();
    }

    assertThat(scratch.resolve("back/in/sub/key")).hasContent("key");
    assertThat(FileModes.of(scratch.resolve("back/in/sub/key"))).isEqualTo("600");
  }

  @Test
  void jobAtTheLimitRunsAndIsListed() throws Exception {
    // More different files than a node's queue of copies holds.
    int different = 1_100;
    for (int n = 0; n < FileNames.MAX_FILES; n++) {
      write("in/" + n, Integer.toString(n % different), "644");
    }

    shell(home, "run --id many --input in --output out", "mv in out; truncate -s +1 out/*")
        .succeeded();

    Job job = worker.job("many");
    assertThat(job.state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(job.spec().inputs()).hasSize(FileNames.MAX_FILES);
    assertThat(job.produced()).hasSize(FileNames.MAX_FILES);
    assertThat(scratch.resolve("out/9999")).hasContent(9_999 % different + "\0");
    assertThat(worker.verb("jobs").succeeded().out()).contains("many");
    assertThat(shell(home, "run --input a-name-that-is-longer=in", "true").err())
        .contains("longer than a job's limit of 1MiB");
  }
}
