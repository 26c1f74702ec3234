package dev.edgewise.node.content;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.edgewise.api.JobInput;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class InputSampleTest {
  @Test
  void sampleAddsUpToTheWholeAlsoWithOneHugeFile() {
    List<JobInput> inputs =
        IntStream.range(0, 10_000)
            .mapToObj(n -> JobInput.uploaded("" + n, "a".repeat(64)))
            .toList();
    ToLongFunction<JobInput> size =
        input -> input.name().equals("4321") ? 50_000_000 : Long.parseLong(input.name());

    InputSample sample = InputSample.of(inputs, size);

    assertThat(
            sample.exact().stream().mapToLong(size).sum()
                + sample.scale() * sample.typical().stream().mapToLong(size).sum())
        .isCloseTo((double) inputs.stream().mapToLong(size).sum(), withinPercentage(1));
  }
}
