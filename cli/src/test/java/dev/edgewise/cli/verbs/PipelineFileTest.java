package dev.edgewise.cli.verbs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobSpec;
import dev.edgewise.cli.options.UsageException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PipelineFileTest {
  @TempDir Path directory;

  private PipelineFile read(String yaml) {
    return PipelineFile.parse(directory.resolve("my video.yaml"), yaml.getBytes(UTF_8), null);
  }

  @Test
  void stepsBecomeJobsInOrderOfNeedWithFilesFromBesideThePipeline() throws IOException {
    Files.writeString(Files.createDirectory(directory.resolve("clips")).resolve("a.mp4"), "a");

    List<JobSpec> jobs =
        read("""
            name: v
            steps:
              merge:
                command: [sleep, 1.50, 007]
                inputs: parts=job://analyse/out
                after: [analyse.0, other-job]
                env: {DEBUG: no}
              analyse:
                each: clips/*.mp4
                run: echo "$EDGEWISE_FILE" >out
                outputs: out
                parallel: 2
              call:
                handler: h
                payload: {count: 3, text: "4"}
            """)
            .pipeline()
            .jobs();

    assertThat(jobs).extracting(JobSpec::id).containsExactly("v.analyse", "v.merge", "v.call");
    assertThat(jobs.get(0).inputs())
        .extracting(JobInput::name, JobInput::each)
        .containsExactly(tuple("clips/a.mp4", true));
    assertThat(jobs.get(0).command()).containsExactly("sh", "-ec", "echo \"$EDGEWISE_FILE\" >out");
    assertThat(jobs.get(1))
        .isEqualTo(
            JobSpec.command("sleep", "1.50", "007")
                .id("v.merge")
                .input(JobInput.outputOf("parts", "v.analyse", "out"))
                .after(List.of("v.analyse.0", "other-job"))
                .env("DEBUG", "no")
                .tag("pipeline", "v")
                .build());
    assertThat(jobs.get(2).payload()).hasToString("{\"count\":3,\"text\":\"4\"}");
  }

  @Test
  void unnamedPipelineIsNamedByWhatItWouldRun() throws IOException {
    Path data = Files.writeString(directory.resolve("data"), "1");
    String yaml = "steps: {count: {run: wc data, inputs: data}}";
    String name = read(yaml).pipeline().name();

    assertThat(name).matches("my-video-[0-9a-f]{8}");
    assertThat(read("\uFEFF# The same.\r\n" + yaml).pipeline().name()).isEqualTo(name);
    Files.writeString(data, "2");
    assertThat(read(yaml).pipeline().name()).isNotEqualTo(name);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          {name: p, steps: {a: {run: x, after: b}, b: {run: x, after: a}}} | in a cycle: p.a -> p.b -> p.a
          steps: {a: {run: x, retrys: 1}}      | step 'a': unknown field 'retrys'; the nearest valid one is 'retries'
          steps: {a: {run: x, input: f}}       | the nearest valid one is 'inputs'
          steps: {a: {command: echo hi}}       | for a line of shell, write 'run:'
          steps: {a: {run: x, inputs: absent}} | absent: no such file
          steps: {a: {run: x}, a: {run: y}}    | Duplicate field 'a'
          steps: [{name: a, run: x}]           | with no dash before it
          steps: {a: echo hi}                  | step 'a': expected its fields
          steps: {1: {run: x}}                 | starts with a letter
          steps: {a: &s {run: x}, b: *s}       | aliases are not supported
          jobs: {a: {run: x}}                  | unknown field 'jobs'
          {name: a b, steps: {a: {run: x}}}    | a pipeline's name is
          """)
  void mistakeIsNamed(String yaml, String complaint) {
    assertThatThrownBy(() -> read(yaml))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("my video.yaml: ", complaint, "Nothing was submitted");
  }
}
