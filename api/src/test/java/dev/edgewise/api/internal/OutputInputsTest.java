package dev.edgewise.api.internal;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobInput;
import dev.edgewise.api.JobOutput;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputInputsTest {
  private static final String SHA256 = "ab".repeat(32);
  private static final List<JobOutput> PRODUCED =
      Stream.of("a1.csv", "a[1].csv", "out/.hidden", "out/x.jpg", "out/sub/y.jpg", "outer")
          .map(name -> new JobOutput(name, SHA256, 1))
          .toList();

  @ParameterizedTest
  @CsvSource({
    "in,        a1.csv,        in",
    "in,        a[1].csv,      in",
    "in,        out/,          in/.hidden in/x.jpg in/sub/y.jpg",
    "in,        out/sub,       in/y.jpg",
    "in,        *.csv,         in/a1.csv in/a[1].csv",
    "in,        a[0-9].csv,    in/a1.csv",
    "in,        a[!0-9]??.csv, in/a[1].csv",
    "in,        out/**/*.jpg,  in/x.jpg in/sub/y.jpg",
    "in,        out/*,         in/x.jpg in/sub/y.jpg",
    "out/*.jpg, out/*.jpg,     out/x.jpg",
    "in,        ou,            ''",
    "in,        a[,            ''"
  })
  void filesGoUnderTheInputsName(String name, String output, String expected) {
    List<JobInput> resolved = OutputInputs.resolve(JobInput.outputOf(name, "j", output), PRODUCED);

    assertThat(resolved.stream().map(JobInput::name).collect(joining(" "))).isEqualTo(expected);
  }

  @Test
  void modeIsKeptUnlessTheInputSetsOne() {
    List<JobOutput> key = List.of(new JobOutput("key", SHA256, 1, "600"));
    JobInput input = JobInput.outputOf("j", "key");
    JobInput upload = JobInput.uploaded("key", SHA256);

    assertThat(OutputInputs.resolve(input, key)).containsExactly(upload.withMode("600"));
    assertThat(OutputInputs.resolve(input.asExecutable(), key))
        .containsExactly(upload.withMode("700"));
    assertThat(OutputInputs.resolve(input.withMode("644"), key)).containsExactly(upload);
  }

  @ParameterizedTest
  @CsvSource({
    "out,          out,           true",
    "out,          out/sub/a,     true",
    "out,          out/*.jpg,     true",
    "out,          outer,         false",
    "out/a,        out,           true",
    "out/**/*.jpg, out/sub,       true",
    "out/*.jpg,    out/a.png,     false",
    "*.csv,        *.csv,         true",
    "*.csv,        a.csv,         true",
    "a.csv,        *.csv,         true",
    "a[1].csv,     a[1].csv,      true"
  })
  void declaredOutputCoversWhatItCouldMake(String declared, String name, boolean expected) {
    assertThat(OutputInputs.covers(List.of("other", declared), name)).isEqualTo(expected);
  }
}
